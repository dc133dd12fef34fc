package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What both examples must do. They share no types, so that each can be copied alone. */
@Timeout(120)
abstract class CodePoolContract {
    @TempDir
    Path folder;
    Server server;
    Site site;
    Codes codes;

    record Codes(Function<Instant, String> keyAt, Supplier<String> pop, Supplier<String> popPlain) {
        String key() {
            return keyAt.apply(Instant.now());
        }
    }

    abstract void connect();

    abstract void disconnect();

    /** Makes a round trip with the client under test. */
    abstract void ping();

    abstract Codes codes(String job, ZoneId zone, String grain);

    abstract String script();

    abstract String cleanCode(String typed);

    abstract int position(IllegalArgumentException fault);

    abstract Class<? extends RuntimeException> empty();

    abstract Class<? extends RuntimeException> stale();

    @BeforeEach
    void start() throws Exception {
        server = new Server(folder);
        site = new Site(folder, server);
        connect();
        codes = codes("shop", site.zone, "DAY");
    }

    @AfterEach
    void stop() {
        try {
            disconnect();
        } finally {
            server.close();
        }
    }

    private static JsonNode vectors(String kind) throws IOException {
        return new ObjectMapper().readTree(new File("../../tests/vectors/clients.json")).required(kind);
    }

    @Test
    void theScriptIsTheOneThatPoolPrints() throws Exception {
        assertEquals(site.pool("pop", "--script"), script());
    }

    @Test
    void keysMatchTheVectors() throws IOException {
        for (JsonNode vector : vectors("keys")) {
            String grain = vector.get("grain").asText().toUpperCase(Locale.ROOT);
            Codes other = codes(vector.get("job").asText(), ZoneId.of(vector.get("zone").asText()), grain);
            Instant instant = Instant.parse(vector.get("instant").asText());
            assertEquals(vector.get("key").asText(), other.keyAt().apply(instant));
        }
    }

    @Test
    void typedCodesMatchTheVectors() throws IOException {
        for (JsonNode vector : vectors("typed")) {
            String typed = vector.get("typed").asText();
            if (vector.has("code")) {
                assertEquals(vector.get("code").asText(), cleanCode(typed));
            } else {
                var fault = assertThrows(IllegalArgumentException.class, () -> cleanCode(typed), typed);
                assertEquals(vector.path("position").asInt(0), position(fault), typed);
            }
        }
    }

    @Test
    void concurrentPopsIssueEachCodeOnce() throws Exception {
        site.refill(400);
        Set<String> loaded = Set.of(server.cli("LRANGE", codes.key(), "0", "-1").split("\n"));
        List<Callable<String>> pops = new ArrayList<>();
        for (int pair = 0; pair < 200; pair++) {
            pops.add(codes.pop()::get);
            pops.add(codes.popPlain()::get);
        }
        Set<String> issued = new HashSet<>();
        ExecutorService threads = Executors.newFixedThreadPool(8);
        try {
            for (Future<String> code : threads.invokeAll(pops)) {
                assertTrue(issued.add(code.get()), "issued twice");
            }
        } finally {
            threads.shutdownNow();
        }
        assertEquals(loaded, issued);
    }

    @Test
    void aPoolIsEmptyBeforeARefillAndAfterItsLastCode() throws Exception {
        assertThrows(empty(), codes.pop()::get);
        assertThrows(empty(), codes.popPlain()::get);
        site.refill(1);
        codes.pop().get();
        assertThrows(empty(), codes.pop()::get);
        assertThrows(empty(), codes.popPlain()::get);
    }

    @Test
    void hourlyAndUndatedPoolsAreFound() throws Exception {
        site.refill("hourly", 5, "'short'");
        site.refill("undated", 5, "{ name = 'sale', pattern = 'SALE-####' }");
        assertTrue(codes("hourly", site.zone, "HOUR").pop().get().matches("\\d{8,10}"));
        assertTrue(codes("undated", site.zone, "ALL").pop().get().matches("SALE-\\w{4}"));
    }

    @Test
    void aPopSurvivesScriptFlush() throws Exception {
        site.refill(2);
        String first = codes.pop().get();
        assertEquals("OK", server.cli("SCRIPT", "FLUSH"));
        assertNotEquals(first, codes.pop().get());
    }

    @Test
    void anotherErrorIsNeitherEmptyNorStale() throws Exception {
        server.cli("SET", "pool:state:{" + codes.key() + "}", "not a hash");
        RuntimeException error = assertThrows(RuntimeException.class, codes.pop()::get);
        assertNotEquals(empty(), error.getClass());
        assertNotEquals(stale(), error.getClass());
        assertTrue((error + " " + error.getCause()).contains("WRONGTYPE"), error.toString());
    }

    @Test
    void aRollbackIsStaleUntilARefillAndRepeatsNothing() throws Exception {
        site.refill(100);
        server.cli("SAVE");
        Set<String> issued = new HashSet<>();
        for (int count = 0; count < 50; count++) {
            issued.add(codes.pop().get());
        }
        server.crashAndRestart();
        Server.await("the client to reconnect", this::isConnected);
        assertEquals("100", server.cli("LLEN", codes.key()), "the popped codes are back");
        assertThrows(stale(), codes.pop()::get);
        site.refill(100);
        for (int count = 0; count < 100; count++) {
            issued.add(codes.pop().get());
        }
        assertEquals(150, issued.size());
    }

    private boolean isConnected() {
        try {
            ping();
            return true;
        } catch (RuntimeException notYet) {
            return false;
        }
    }
}
