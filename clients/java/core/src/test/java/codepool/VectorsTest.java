package codepool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

/** The vectors that the Rust client passes too. */
class VectorsTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private static JsonNode vectors(String section) throws IOException {
        try (var file = VectorsTest.class.getResourceAsStream("/clients.json")) {
            JsonNode cases = JSON.readTree(file).get(section);
            assertFalse(cases.isEmpty());
            return cases;
        }
    }

    private static ObjectNode parse(Format format, String typed) {
        ObjectNode result = JSON.createObjectNode().put("typed", typed);
        try {
            Code code = format.parse(typed);
            String hour = code.hour().isPresent() ? "T%02d".formatted(code.hour().getAsInt()) : "";
            result.put("code", code.text());
            code.date().ifPresent(date -> result.put("period", date + hour));
        } catch (InvalidCodeException invalid) {
            result.put("fault", invalid.fault().name().toLowerCase(Locale.ROOT));
            invalid.position().ifPresent(position -> result.put("position", position));
        }
        return result;
    }

    @Test
    void keys() throws IOException {
        for (JsonNode vector : vectors("keys")) {
            Instant instant = Instant.parse(vector.get("instant").asText());
            Period.Grain grain = Period.Grain.valueOf(vector.get("grain").asText().toUpperCase(Locale.ROOT));
            Period period = Period.at(instant, grain, ZoneId.of(vector.get("zone").asText()));
            assertEquals(vector.get("key").asText(), new Job(vector.get("job").asText(), null, null).listKey(period));
            assertTrue(period.contains(instant), vector.toString());
        }
    }

    @Test
    void typedVerifyCodes() throws IOException {
        Format verify = new Format(new Format.Definition("verify", "", Alphabet.VERIFY, false));
        for (JsonNode vector : vectors("typed")) {
            assertEquals(vector, parse(verify, vector.get("typed").asText()).without("period"));
        }
    }

    @Test
    void typedCodesOfEveryFormat() throws IOException {
        for (JsonNode each : vectors("formats")) {
            Format format = new Format(new Format.Definition(each.get("name").asText(), each.get("pattern").asText(),
                    each.get("alphabet").asText(), each.get("case_sensitive").asBoolean()));
            for (JsonNode vector : each.get("typed")) {
                assertEquals(vector, parse(format, vector.get("typed").asText()), each.get("name").asText());
            }
        }
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/reserve.csv", numLinesToSkip = 1)
    void reserveTargets(String name, long seconds, long sustained, long rush, long refilled, long waiting,
            Long left, int target) {
        long noEnd = Period.at(Instant.EPOCH, Period.Grain.ALL, null).timeLeft(Instant.EPOCH);
        Demand demand = new Demand(sustained, rush);
        Supply supply = new Supply(refilled, waiting);
        assertEquals(target, demand.target(Duration.ofSeconds(seconds), supply, left != null ? left : noEnd), name);
    }

    @ParameterizedTest
    @CsvSource({
        "America/New_York, DAY, 2026-03-08T12:00:00Z, PT23H",
        "America/New_York, DAY, 2026-11-01T12:00:00Z, PT25H",
        "America/New_York, HOUR, 2026-11-01T04:30:00Z, PT1H",
        "America/New_York, HOUR, 2026-11-01T06:30:00Z, PT2H",
        "Australia/Lord_Howe, HOUR, 2026-10-03T15:45:00Z, PT30M",
        "America/Santiago, DAY, 2024-09-08T12:00:00Z, PT23H",
        "America/Santiago, DAY, 2024-04-06T12:00:00Z, PT25H",
    })
    void daylightSavingChangesTheLengthOfAPeriod(String zone, Period.Grain grain, Instant instant, Duration length) {
        Period period = Period.at(instant, grain, ZoneId.of(zone));
        assertEquals(length, Duration.between(period.start(), period.end()));
    }
}
