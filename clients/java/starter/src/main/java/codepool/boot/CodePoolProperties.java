package codepool.boot;

import codepool.OrderIds;
import codepool.RedisConnector;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/**
 * The starter's settings. Redis itself is set under {@code spring.data.redis}.
 *
 * @param job Job of the CodePool that is injected.
 * @param otherJobs More jobs to start with the application. CodePools gives each by its name.
 * @param reserve How long of recent demand to keep in memory, up to an hour. With 0, each pop asks Redis.
 * @param reserves Reserves that differ from the usual one, by the job's name.
 * @param maxWait How long a pop waits for Redis when the reserve is empty.
 * @param acceptWatched Whether to rely on a watcher where Redis shows scripts no replication id.
 * @param orderIds Order ids.
 */
@ConfigurationProperties(prefix = "codepool", ignoreUnknownFields = false)
public record CodePoolProperties(
        @DefaultValue("verify") String job,
        @DefaultValue List<String> otherJobs,
        @DefaultValue("60s") @DurationUnit(ChronoUnit.SECONDS) Duration reserve,
        @DefaultValue @DurationUnit(ChronoUnit.SECONDS) Map<String, Duration> reserves,
        @DefaultValue("2s") @DurationUnit(ChronoUnit.SECONDS) Duration maxWait,
        @DefaultValue("false") boolean acceptWatched,
        @DefaultValue Ids orderIds) {

    /**
     * All makers of one prefix must agree on these.
     *
     * @param prefix Prefix of the counter's key. If it is set, an OrderIds can be injected.
     * @param epoch Instant that an id's seconds are counted from.
     * @param timezone Zone of the date in the counter's key. The default is the host's.
     */
    public record Ids(String prefix, @DefaultValue("2023-01-01T00:00:00Z") Instant epoch, ZoneId timezone) {
        OrderIds start(RedisConnector connector) {
            return new OrderIds(connector, prefix, epoch, timezone != null ? timezone : ZoneId.systemDefault());
        }
    }
}
