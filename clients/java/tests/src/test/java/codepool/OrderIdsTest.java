package codepool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import codepool.testing.RedisServer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Order ids, beside those that the pool command makes. */
class OrderIdsTest extends OnSite {
    private OrderIds open(RedisConnector connector) {
        return closeLater(new OrderIds(connector, "订单", OrderIds.DEFAULT_EPOCH, site.zone));
    }

    private static void assertIncreasing(List<Long> ids) {
        assertEquals(ids.stream().sorted().distinct().toList(), ids);
    }

    private long fromRust(String url, String prefix) {
        site.write("none.toml", "");
        return Long.parseLong(site.pool(url, "none", "id", prefix, "--timezone", site.zone.getId()));
    }

    @ParameterizedTest
    @EnumSource
    void theyAreUniqueAcrossThreadsAndIncreaseThroughARollback(Driver driver) {
        RedisServer redis = new RedisServer(site);
        OrderIds ids = open(driver.toServer(this, redis));
        ids.nextId();
        redis.cli("SAVE");
        List<CompletableFuture<List<Long>>> threads = Stream.generate(() -> CompletableFuture.supplyAsync(
                () -> Stream.generate(ids::nextId).limit(100).toList(), work -> new Thread(work).start()))
                .limit(20).toList();
        threads.forEach(thread -> assertIncreasing(thread.join()));
        List<Long> all = new ArrayList<>(threads.stream().flatMap(thread -> thread.join().stream()).sorted().toList());

        redis.kill();
        redis.start();
        // One that remembers nothing, so that only the script can keep the order.
        all.add(open(driver.toServer(this, redis)).nextId());
        assertIncreasing(all);
    }

    @Test
    void theyShareTheCounterAndTheGuardWithRust() {
        RedisServer redis = new RedisServer(site);
        Cluster cluster = new Cluster(site, "any");
        for (RedisServer server : List.of(redis, cluster.master)) {
            String place = server == redis ? "redis.port=" + redis.port : "redis.cluster.nodes=" + server.address();
            OrderIds ids = start(place, "codepool.order-ids.prefix=order", "codepool.order-ids.timezone=" + site.zone)
                    .getBean(OrderIds.class);
            List<Long> made = List.of(fromRust(server.url(), "order"), ids.nextId(), fromRust(server.url(), "order"));
            assertIncreasing(made);
            assertEquals(List.of(1, 2, 3), made.stream().map(Long::intValue).toList());
        }
        assertEquals("pool:id:{order}", redis.cli("KEYS pool:id:*"));
    }

    @Test
    void aFullCounterIsRefusedAndAnOutageEndsInAnError() {
        RedisServer redis = new RedisServer(site);
        RedisConnector connector = Driver.LETTUCE.toServer(this, redis);
        OrderIds ids = closeLater(new OrderIds(connector, "order", Instant.parse("2022-01-01T00:00:00Z"), site.zone));
        assertEquals(Instant.parse("2023-02-04T14:22:15Z"), ids.timeOf(148_285_184_708_444_304L));
        redis.cli("SET icr:order:" + LocalDate.now(site.zone).toString().replace('-', ':') + " 4294967295");
        assertTrue(assertThrows(CodePoolException.class, ids::nextId).getMessage().contains("32 bits"));
        redis.freeze();
        assertThrows(RedisUnreachableException.class, ids::nextId);
    }
}
