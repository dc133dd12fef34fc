# Run with: promtool test rules cron/alerts.test.yml
# A sample a minute. Each job is named after the case that it shows.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: low fires once for two watchers, and across the end of an hour
    interval: 1m
    input_series:
      - {series: 'pool_codes_waiting{pool_job="low", when="current", instance="a"}', values: 49999x30}
      - {series: 'pool_codes_waiting{pool_job="low", when="current", instance="b"}', values: 49999x30}
      - {series: 'pool_low_water_codes{pool_job="low", when="current", instance="a"}', values: 50000x30}
      - {series: 'pool_low_water_codes{pool_job="low", when="current", instance="b"}', values: 50000x30}
      - {series: 'pool_codes_waiting{pool_job="hourly", when="current", period="2026-12-26T14"}', values: 99x2 stale}
      - {series: 'pool_low_water_codes{pool_job="hourly", when="current", period="2026-12-26T14"}', values: 100x2 stale}
      - {series: 'pool_codes_waiting{pool_job="hourly", when="current", period="2026-12-26T15"}', values: _x3 99x27}
      - {series: 'pool_low_water_codes{pool_job="hourly", when="current", period="2026-12-26T15"}', values: _x3 100x27}
    alert_rule_test:
      - {alertname: PoolLow, eval_time: 4m, exp_alerts: []}
      - alertname: PoolLow
        eval_time: 5m
        exp_alerts:
          - exp_labels: {pool_job: low, severity: warning}
            exp_annotations:
              summary: "The current pool of low is low. Run `pool refill` and read what it says."
          - exp_labels: {pool_job: hourly, severity: warning}
            exp_annotations:
              summary: "The current pool of hourly is low. Run `pool refill` and read what it says."
      - {alertname: PoolEmpty, eval_time: 5m, exp_alerts: []}

  - name: low and empty are silent at low water, in a short dip, and for later periods
    interval: 1m
    input_series:
      - {series: 'pool_codes_waiting{pool_job="small", when="current"}', values: 100x30}
      - {series: 'pool_low_water_codes{pool_job="small", when="current"}', values: 100x30}
      - {series: 'pool_codes_waiting{pool_job="dip", when="current"}', values: 0 0 9 9 9 200x25}
      - {series: 'pool_low_water_codes{pool_job="dip", when="current"}', values: 100x30}
      - {series: 'pool_codes_waiting{pool_job="later", when="other"}', values: 0x30}
      - {series: 'pool_low_water_codes{pool_job="later", when="other"}', values: 100x30}
    alert_rule_test:
      - {alertname: PoolLow, eval_time: 5m, exp_alerts: []}
      - {alertname: PoolEmpty, eval_time: 2m, exp_alerts: []}

  - name: empty and stale are told apart
    interval: 1m
    input_series:
      - {series: 'pool_codes_waiting{pool_job="empty", when="current"}', values: 0x30}
      - {series: 'pool_stale{pool_job="empty", when="current"}', values: 0x30}
      - {series: 'pool_codes_waiting{pool_job="stale", when="current"}', values: 0x30}
      - {series: 'pool_low_water_codes{pool_job="stale", when="current"}', values: 100x30}
      - {series: 'pool_stale{pool_job="stale", when="current"}', values: 1x30}
      - {series: 'pool_stale{pool_job="mended", when="current"}', values: 1 1 0x28}
    alert_rule_test:
      - {alertname: PoolEmpty, eval_time: 1m, exp_alerts: []}
      - {alertname: PoolStale, eval_time: 1m, exp_alerts: []}
      - alertname: PoolEmpty
        eval_time: 2m
        exp_alerts:
          - exp_labels: {pool_job: empty, severity: critical}
            exp_annotations:
              summary: "The current pool of empty is empty. Run `pool refill` and read what it says."
      - alertname: PoolStale
        eval_time: 2m
        exp_alerts:
          - exp_labels: {pool_job: stale, severity: critical}
            exp_annotations:
              summary: "The current pool of stale is stale, so a plain LPOP may repeat codes. Run `pool refill`."
      - {alertname: PoolLow, eval_time: 10m, exp_alerts: []}

  - name: tomorrow fires once for any of its hours, and not for a late refill, a deferred pool or an undated job
    interval: 1m
    input_series:
      - {series: 'pool_codes_waiting{pool_job="daily", when="tomorrow", instance="a"}', values: 0x30}
      - {series: 'pool_codes_waiting{pool_job="daily", when="tomorrow", instance="b"}', values: 0x30}
      - {series: 'pool_codes_waiting{pool_job="hourly", when="tomorrow", period="2026-12-26T00"}', values: 200x30}
      - {series: 'pool_codes_waiting{pool_job="hourly", when="tomorrow", period="2026-12-26T01"}', values: 0x30}
      - {series: 'pool_codes_waiting{pool_job="hourly", when="tomorrow", period="2026-12-26T23"}', values: 0x30}
      - {series: 'pool_codes_waiting{pool_job="late", when="tomorrow"}', values: 0x5 200x24}
      - {series: 'pool_deferred{pool_job="daily", when="tomorrow", instance="a"}', values: 0x30}
      - {series: 'pool_codes_waiting{pool_job="deferred", when="tomorrow"}', values: 0x30}
      - {series: 'pool_deferred{pool_job="deferred", when="tomorrow"}', values: 1x30}
      - {series: 'pool_codes_waiting{pool_job="undated", when="current", period="all"}', values: 0x30}
    alert_rule_test:
      - {alertname: PoolTomorrowMissing, eval_time: 14m, exp_alerts: []}
      - alertname: PoolTomorrowMissing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {pool_job: daily, severity: warning}
            exp_annotations:
              summary: "A pool of daily for tomorrow has no codes. Run `pool refill --date tomorrow`."
          - exp_labels: {pool_job: hourly, severity: warning}
            exp_annotations:
              summary: "A pool of hourly for tomorrow has no codes. Run `pool refill --date tomorrow`."

  - name: space fires below a tenth or below one refill
    interval: 1m
    input_series:
      - {series: 'pool_space_codes{pool_job="last-tenth"}', values: 33554432x30}
      - {series: 'pool_space_left_codes{pool_job="last-tenth"}', values: 3000000x30}
      - {series: 'pool_size_codes{pool_job="last-tenth"}', values: 100000x30}
      - {series: 'pool_space_codes{pool_job="roomy"}', values: 33554432x30}
      - {series: 'pool_space_left_codes{pool_job="roomy"}', values: 4000000x30}
      - {series: 'pool_size_codes{pool_job="roomy"}', values: 100000x30}
      - {series: 'pool_space_codes{pool_job="last-refill"}', values: 1000x30}
      - {series: 'pool_space_left_codes{pool_job="last-refill"}', values: 150x30}
      - {series: 'pool_size_codes{pool_job="last-refill"}', values: 200x30}
      - {series: 'pool_space_codes{pool_job="small"}', values: 1000x30}
      - {series: 'pool_space_left_codes{pool_job="small"}', values: 600x30}
      - {series: 'pool_size_codes{pool_job="small"}', values: 200x30}
      - {series: 'pool_space_codes{pool_job="on-demand"}', values: 1000x30}
      - {series: 'pool_space_left_codes{pool_job="on-demand"}', values: 99x30}
    alert_rule_test:
      - {alertname: PoolSpaceRunningOut, eval_time: 4m, exp_alerts: []}
      - alertname: PoolSpaceRunningOut
        eval_time: 5m
        exp_alerts:
          - exp_labels: {pool_job: last-tenth, severity: warning}
            exp_annotations:
              summary: "A period of last-tenth has few codes left to draw. See `pool status` for where they went."
          - exp_labels: {pool_job: last-refill, severity: warning}
            exp_annotations:
              summary: "A period of last-refill has few codes left to draw. See `pool status` for where they went."
          - exp_labels: {pool_job: on-demand, severity: warning}
            exp_annotations:
              summary: "A period of on-demand has few codes left to draw. See `pool status` for where they went."

  - name: refill fires when no host's refill has ended well
    interval: 1m
    input_series:
      - {series: 'pool_last_refill_timestamp_seconds{pool_job="running"}', values: 0+60x30}
      - {series: 'pool_last_refill_timestamp_seconds{pool_job="stopped"}', values: 60x30}
      - {series: 'pool_last_refill_timestamp_seconds{pool_job="one-host-left", instance="a"}', values: 60x30}
      - {series: 'pool_last_refill_timestamp_seconds{pool_job="one-host-left", instance="b"}', values: 0+60x30}
    alert_rule_test:
      - {alertname: PoolRefillNotRunning, eval_time: 16m, exp_alerts: []}
      - alertname: PoolRefillNotRunning
        eval_time: 17m
        exp_alerts:
          - exp_labels: {pool_job: stopped, severity: critical}
            exp_annotations:
              summary: "No refill of stopped has ended well for 15 minutes. Check its schedule and its log."

  - name: held back fires only if it lasts
    interval: 1m
    input_series:
      - {series: 'pool_held_back{pool_job="held", when="current"}', values: 1x30}
      - {series: 'pool_held_back{pool_job="held", when="tomorrow"}', values: 1x30}
      - {series: 'pool_held_back{pool_job="brief", when="current"}', values: 1x5 0x24}
    alert_rule_test:
      - {alertname: PoolHeldBack, eval_time: 9m, exp_alerts: []}
      - alertname: PoolHeldBack
        eval_time: 10m
        exp_alerts:
          - exp_labels: {pool_job: held, severity: warning}
            exp_annotations:
              summary: "Refills of held load less because Redis keeps losing codes. Run `pool check`."

  - name: Redis fires when no watcher can read it
    interval: 1m
    input_series:
      - {series: 'pool_up{pool_job="away", instance="a"}', values: 0x30}
      - {series: 'pool_up{pool_job="away", instance="b"}', values: 0x30}
      - {series: 'pool_up{pool_job="one-cut-off", instance="a"}', values: 0x30}
      - {series: 'pool_up{pool_job="one-cut-off", instance="b"}', values: 1x30}
      - {series: 'pool_up{pool_job="failover"}', values: 0 1x29}
    alert_rule_test:
      - {alertname: PoolRedisUnreachable, eval_time: 1m, exp_alerts: []}
      - alertname: PoolRedisUnreachable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {pool_job: away, severity: critical}
            exp_annotations:
              summary: "The Redis of away can't be read. Run `pool status` to see why."
      - {alertname: PoolMetricsMissing, eval_time: 20m, exp_alerts: []}

  - name: missing metrics fire for the job that vanished, not for a replaced watcher
    interval: 1m
    input_series:
      - {series: 'pool_up{pool_job="gone"}', values: 1x4 stale}
      - {series: 'pool_up{pool_job="replaced", instance="a"}', values: 1x4 stale}
      - {series: 'pool_up{pool_job="replaced", instance="b"}', values: _x7 1x23}
    alert_rule_test:
      - {alertname: PoolMetricsMissing, eval_time: 9m, exp_alerts: []}
      - alertname: PoolMetricsMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {pool_job: gone, severity: critical}
            exp_annotations:
              summary: "There are no metrics for gone. Check the watchers, or cron and node_exporter."

  - name: missing metrics fire once when the only job vanishes, and are still firing the next day
    interval: 1m
    input_series:
      - {series: 'pool_up{pool_job="gone"}', values: 1x4 stale}
    alert_rule_test:
      - alertname: PoolMetricsMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {pool_job: gone, severity: critical}
            exp_annotations:
              summary: "There are no metrics for gone. Check the watchers, or cron and node_exporter."
      - alertname: PoolMetricsMissing
        eval_time: 25h
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "There are no metrics for any job. Check the watchers, or cron and node_exporter."

  - name: missing metrics fire when there never were any
    interval: 1m
    alert_rule_test:
      - {alertname: PoolMetricsMissing, eval_time: 4m, exp_alerts: []}
      - alertname: PoolMetricsMissing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "There are no metrics for any job. Check the watchers, or cron and node_exporter."

  - name: unprotected fires for the level none alone, and not while a watcher restarts
    interval: 1m
    input_series:
      - {series: 'pool_protection{pool_job="alone", level="none"}', values: 1x30}
      - {series: 'pool_protection{pool_job="watched", level="none"}', values: 0 1 0x28}
      - {series: 'pool_protection{pool_job="watched", level="watched"}', values: 1 0 1x28}
    alert_rule_test:
      - {alertname: PoolUnprotected, eval_time: 4m, exp_alerts: []}
      - alertname: PoolUnprotected
        eval_time: 6m
        exp_alerts:
          - exp_labels: {pool_job: alone, severity: critical}
            exp_annotations:
              summary: "Nothing would notice a rollback of the Redis of alone. Run `pool refill --watch`."
