# Prometheus rules; alerts.test.yml tests them.
# Each gives one alert a job, however many watchers report it and however many hours it has.
groups:
  - name: pool
    rules:
      - alert: PoolLow
        expr: |
          min by (pool_job) (
            pool_codes_waiting{when="current"} < pool_low_water_codes unless pool_stale == 1
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The current pool of {{ $labels.pool_job }} is low. Run `pool refill` and read what it says."

      - alert: PoolEmpty
        expr: min by (pool_job) (pool_codes_waiting{when="current"} == 0 unless pool_stale == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "The current pool of {{ $labels.pool_job }} is empty. Run `pool refill` and read what it says."

      - alert: PoolStale
        expr: max by (pool_job) (pool_stale{when="current"}) == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "The current pool of {{ $labels.pool_job }} is stale, so a plain LPOP may repeat codes. Run `pool refill`."

      # A stale pool counts as empty. An undated job has no such series. A deferred pool is empty
      # on purpose, and is filled in time.
      - alert: PoolTomorrowMissing
        expr: min by (pool_job) (pool_codes_waiting{when="tomorrow"} unless pool_deferred == 1) == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "A pool of {{ $labels.pool_job }} for tomorrow has no codes. Run `pool refill --date tomorrow`."

      # In a small space, one refill can be more than the last tenth.
      - alert: PoolSpaceRunningOut
        expr: |
          min by (pool_job) (
            pool_space_left_codes < pool_space_codes / 10 or pool_space_left_codes < pool_size_codes
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A period of {{ $labels.pool_job }} has few codes left to draw. See `pool status` for where they went."

      - alert: PoolRefillNotRunning
        expr: time() - max by (pool_job) (pool_last_refill_timestamp_seconds) > 600
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "No refill of {{ $labels.pool_job }} has ended well for 15 minutes. Check its schedule and its log."

      - alert: PoolHeldBack
        expr: max by (pool_job) (pool_held_back) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Refills of {{ $labels.pool_job }} load less because Redis keeps losing codes. Run `pool check`."

      - alert: PoolUnprotected
        expr: max by (pool_job) (pool_protection{level="none"}) == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Nothing would notice a rollback of the Redis of {{ $labels.pool_job }}. Run `pool refill --watch`."

      # The next two cover the times when the rules above have no series to read.
      - alert: PoolRedisUnreachable
        expr: max by (pool_job) (pool_up) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "The Redis of {{ $labels.pool_job }} can't be read. Run `pool status` to see why."

      # A job seen in the last day and gone now, or else no job at all.
      - alert: PoolMetricsMissing
        expr: |
          (group by (pool_job) (last_over_time(pool_up[1d])) unless on (pool_job) pool_up)
          or on () absent(pool_up)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: 'There are no metrics for {{ or $labels.pool_job "any job" }}. Check the watchers, or cron and node_exporter.'
