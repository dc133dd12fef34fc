package codepool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import codepool.springdata.SpringDataConnector;
import codepool.testing.Await;
import codepool.testing.RedisServer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The core, with no application around it. */
class CodePoolTest extends OnSite {
    private static final Duration BRIEFLY = Duration.ofMillis(300);

    private RedisServer redis;

    @BeforeEach
    void startRedis() {
        redis = new RedisServer(site);
    }

    private CodePool.Builder builder(String job) {
        var connector = new SpringDataConnector(new LettuceConnectionFactory(redis.host, redis.port));
        return CodePool.builder(connector, job).maxWait(Duration.ofMinutes(1));
    }

    private CodePool open(CodePool.Builder builder) {
        return closeLater(builder.build());
    }

    private static void awaitProblem(CodePool codes, String text) {
        Await.until(text, () -> codes.status().problem().orElse("").contains(text));
    }

    @Test
    void itIssuesThroughAnOutageAndARollbackAndEachFailureHasItsType() {
        CodePool codes = open(builder("shop").maxWait(BRIEFLY));
        awaitProblem(codes, "knows no job \"shop\"");
        assertThrows(EmptyPoolException.class, codes::pop);
        assertThrows(EmptyPoolException.class, () -> codes.parse("K81C28XP"));
        site.refill(redis.url(), "shop", SIZE);
        withFloor(codes);
        // A snapshot in which the reserve's codes are still waiting.
        codes.close();
        redis.cli("SAVE");
        codes.reopen();
        withFloor(codes);

        redis.kill();
        Await.until("the outage to show", () -> !codes.status().redisAnswers());
        List<String> issued = new ArrayList<>(App.pop(codes, 50));
        assertEquals("K81C28XP", codes.parse("k8lc 28xp").text());
        redis.start();
        awaitProblem(codes, "is stale");
        assertTrue(redis.list(site.key("shop", 0)).containsAll(issued), "the rollback has brought them back");
        issued.addAll(App.pop(codes, 50));
        assertThrows(StalePoolException.class, codes::pop);

        site.pool(redis.url(), "shop", "refill", "--size", "100");
        Await.until("new codes", () -> codes.status().reserve() > 0);
        while (!codes.status().problem().orElse("").contains("is empty") || codes.status().reserve() > 0) {
            try {
                issued.add(codes.pop());
            } catch (CodePoolException slowOrEmpty) {
                awaitFetch(codes);
            }
        }
        assertThrows(EmptyPoolException.class, codes::pop);
        assertDistinct(issued);
        assertEquals(200, issued.size());

        redis.freeze();
        Await.until("the silence to show", () -> !codes.status().redisAnswers());
        assertThrows(RedisUnreachableException.class, codes::pop);
        assertFalse(codes.status().canIssue());
    }

    @Test
    void aCallerWaitsForARefillAndManyThreadsGetEachCodeOnce() {
        CodePool codes = open(builder("shop"));
        List<CompletableFuture<List<String>>> threads = Stream.generate(() -> CompletableFuture.supplyAsync(
                () -> App.pop(codes, 1000), work -> new Thread(work).start())).limit(20).toList();
        site.refill(redis.url(), "shop", SIZE);
        List<String> issued = threads.stream().flatMap(thread -> thread.join().stream()).toList();
        assertDistinct(issued);
        assertEquals(20_000, issued.size());
    }

    @Test
    void demandBuildsTheReserveAndClosingEndsItsThread() {
        site.refill(redis.url(), "closing", "");
        CodePool codes = withFloor(open(builder("closing")));
        App.pop(codes, 1000);
        Await.until("a minute of codes", () -> codes.status().reserve() >= 12_000);
        codes.close();
        assertThrows(IllegalStateException.class, codes::pop);
        assertTrue(Thread.getAllStackTraces().keySet().stream().noneMatch(one -> one.getName().endsWith("-closing")));
        Await.until("its connection to close", () -> redis.cli("CLIENT LIST").lines().count() == 1);
        assertTrue(redis.list(site.key("closing", 0)).size() <= 87_000, "nothing is pushed back");
    }

    @Test
    void withNoReserveEachPopTakesOneCode() {
        site.refill(redis.url(), "shop", "size = 10");
        List<String> loaded = redis.list(site.key("shop", 0));
        CodePool codes = open(builder("shop").reserve(Duration.ZERO));
        assertEquals(loaded.subList(0, 3), App.pop(codes, 3));
        redis.cli("SCRIPT FLUSH");
        assertEquals(loaded.get(3), codes.pop());
        assertEquals(loaded.subList(4, 10), redis.list(site.key("shop", 0)));
    }

    @Test
    void fiftyQuietInstancesShare200Codes() {
        site.refill(redis.url(), "shop", "size = 200");
        var connector = start("redis.port=" + redis.port).getBean(RedisConnector.class);
        List<CodePool> instances = Stream.generate(
                () -> open(CodePool.builder(connector, "shop").maxWait(Duration.ofMinutes(1)))).limit(50).toList();
        Await.until("each to hold a code", () -> instances.stream().allMatch(one -> one.status().reserve() == 1));
        assertDistinct(instances.stream().flatMap(one -> App.pop(one, 3).stream()).toList());
    }

    @Test
    void tomorrowsCodesAreReadyAtMidnightAndTodaysAreNeverGivenAfterIt() {
        site.refill(redis.url(), "shop", SIZE);
        site.pool(redis.url(), "shop", "refill", "--date", "tomorrow");
        LocalDate today = LocalDate.now(site.zone);
        SetClock clock = new SetClock(today.atTime(23, 59, 30).atZone(site.zone).toInstant());
        CodePool codes = withFloor(open(builder("shop").clock(clock).maxWait(BRIEFLY)));
        awaitFetch(codes);
        redis.kill();

        assertEquals(today, codes.parse(codes.pop()).date().orElseThrow());
        clock.now = clock.now.plusSeconds(30);
        for (String code : App.pop(codes, FLOOR)) {
            assertEquals(today.plusDays(1), codes.parse(code).date().orElseThrow());
        }
        assertThrows(RedisUnreachableException.class, codes::pop);
    }

    @Test
    void anImportEmptiesTheReserve() {
        site.refill(redis.url(), "shop", SIZE);
        List<String> inReserve = redis.list(site.key("shop", 0)).subList(0, FLOOR);
        CodePool codes = withFloor(open(builder("shop")));
        site.write("old.txt", inReserve.get(0));
        site.pool(redis.url(), "shop", "import", "old.txt");
        awaitFetch(codes);
        assertTrue(Collections.disjoint(inReserve, App.pop(codes, FLOOR)));
    }

    @Test
    void itLearnsEachFormatFromRedis() {
        site.refill(redis.url(), "sale", "size = 50\n[format]\nname = 'sale'\npattern = 'SALE-##-##?'");
        site.refill(redis.url(), "hourly", "format = 'short'\nsize = 50");
        site.pool(redis.url(), "hourly", "refill", "--date", "today..tomorrow");
        for (String job : List.of("sale", "hourly")) {
            CodePool codes = open(builder(job));
            for (String code : App.pop(codes, 50)) {
                assertEquals(code, codes.parse(code.replace("-", " ").toLowerCase()).text());
            }
        }
    }

    @Test
    void aZoneWithoutANameIsTakenByItsOffset() {
        site.refill(redis.url(), "shop", SIZE);
        redis.cli("HDEL pool:job:shop zone");
        assertEquals(redis.list(site.key("shop", 0)).get(0), open(builder("shop")).pop());
    }

    @Test
    void aNewerDescriptionAndAHiddenReplicationIdAreRefused() {
        site.refill(redis.url(), "shop", SIZE);
        redis.cli("HSET pool:job:shop v 2");
        CodePool codes = open(builder("shop").maxWait(BRIEFLY));
        awaitProblem(codes, "newer release");
        redis.cli("ACL SETUSER default -info");
        redis.cli("HSET pool:job:shop v 1");
        awaitProblem(codes, "+info");
        assertEquals(CodePoolException.class, assertThrows(CodePoolException.class, codes::pop).getClass());
    }

    private static final class SetClock extends Clock {
        volatile Instant now;

        SetClock(Instant now) {
            this.now = now;
        }

        @Override
        public Instant instant() {
            return now;
        }

        @Override
        public ZoneId getZone() {
            throw new AssertionError("the job's zone decides");
        }

        @Override
        public Clock withZone(ZoneId zone) {
            throw new AssertionError("the job's zone decides");
        }
    }
}
