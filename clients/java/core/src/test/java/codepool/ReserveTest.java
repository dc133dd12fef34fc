package codepool;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The parts of a reserve that need no Redis. */
class ReserveTest {
    @Test
    void onlyAStampNotSeenBeforeDropsTheCodes() {
        Shelf shelf = new Shelf(Period.at(Instant.EPOCH, Period.Grain.ALL, null));
        List<Integer> held = List.of("", "first", "first", "second", "first", "").stream().map(stamp -> {
            shelf.receive(new Fetched(Fetched.Condition.LIVE, stamp, new Supply(1000, 1000), List.of("code")), 1);
            return shelf.codes.size();
        }).toList();
        assertEquals(List.of(1, 1, 2, 1, 2, 3), held);
    }

    @Test
    void demandIsSeenAtOnceAndForgottenAfterTheReservesLength() {
        long second = Duration.ofSeconds(1).toNanos();
        DemandMeter meter = new DemandMeter(Duration.ofSeconds(60), 0);
        assertEquals(new Demand(200, 200), meter.read(second, 200));
        for (long time = 2; time <= 100; time++) {
            meter.read(time * second, time * 200);
        }
        assertEquals(new Demand(12_000, 600), meter.read(109 * second, 21_800), "after a gap in the samples");
        assertEquals(new Demand(6000, 0), meter.read(139 * second, 21_800));
        assertEquals(new Demand(0, 0), meter.read(169 * second, 21_800));
    }
}
