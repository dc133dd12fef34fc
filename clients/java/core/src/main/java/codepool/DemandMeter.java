package codepool;

import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Works out the demand from a running count of issued codes. Times are from {@code System.nanoTime}. */
final class DemandMeter {
    private static final Duration SAMPLE_INTERVAL = Duration.ofMillis(100);

    private final Duration length;
    /** The count, by when it was read. There is at least one. */
    private final NavigableMap<Long, Long> samples = new TreeMap<>();

    DemandMeter(Duration length, long start) {
        this.length = length;
        samples.put(start, 0L);
    }

    Demand read(long now, long issued) {
        Demand demand = new Demand(issuedWithin(length, now, issued), issuedWithin(Demand.RUSH, now, issued));
        if (now - samples.lastKey() >= SAMPLE_INTERVAL.toNanos()) {
            samples.put(now, issued);
        }
        long longest = Math.max(length.toNanos(), Demand.RUSH.toNanos());
        samples.headMap(sampleAt(now - longest).getKey()).clear();
        return demand;
    }

    private long issuedWithin(Duration window, long now, long issued) {
        Map.Entry<Long, Long> sample = sampleAt(now - window.toNanos());
        // While Redis hangs, samples are far apart, and this one may be well before the window.
        Duration covered = Duration.ofNanos(Math.max(window.toNanos(), now - sample.getKey()));
        return Demand.scale(issued - sample.getValue(), window, covered);
    }

    private Map.Entry<Long, Long> sampleAt(long time) {
        return samples.floorEntry(Math.max(time, samples.firstKey()));
    }
}
