package codepool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import codepool.testing.Await;
import codepool.testing.RedisServer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A Redis that shows no replication id, imitated by one without INFO. */
class WatchedTest extends OnSite {
    private RedisServer unguardedRedis() {
        RedisServer redis = new RedisServer(site, "rename-command INFO ''");
        site.refill(redis.url(), "verify", SIZE);
        return redis;
    }

    private CodePool pool(String url, boolean acceptsWatched) {
        return start("spring.data.redis.url=" + url, "codepool.accept-watched=" + acceptsWatched)
                .getBean(CodePool.class);
    }

    @Test
    void itIssuesOnlyWhenToldToAcceptTheLevel() {
        RedisServer redis = unguardedRedis();
        CodePoolException refusal = assertThrows(CodePoolException.class, pool(redis.url(), false)::pop);
        assertTrue(refusal.getMessage().contains("acceptWatched"), refusal.getMessage());
        assertDistinct(Stream.generate(withFloor(pool(redis.url(), true))::pop).limit(500).toList());
    }

    @Test
    void aReportStopsEveryServiceUntilThePoolIsReplaced() {
        RedisServer redis = unguardedRedis();
        CodePool reporter = withFloor(pool(redis.url(), true));
        CodePool other = withFloor(pool(redis.url(), true));
        reporter.reportRepeat(reporter.pop());
        Await.until("the other's reserve to go", () -> other.status().reserve() == 0);
        assertThrows(StalePoolException.class, reporter::pop);

        site.refill(redis.url(), "verify", SIZE);
        assertEquals(8, withFloor(reporter).pop().length());
    }

    @Test
    void aReportThatTheUserMayNotMakeStopsNoCheckout() {
        RedisServer redis = new RedisServer(site);
        site.refill(redis.url(), "verify", SIZE);
        redis.cli("ACL SETUSER default -hset -hdel");
        CodePool codes = withFloor(pool(redis.url(), false));
        codes.reportRepeat(codes.pop());
        assertEquals(8, codes.pop().length());
    }
}
