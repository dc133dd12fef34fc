package codepool;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** A job as its last refill described it in Redis, so that both agree on the format and the day. */
record Job(String name, Format format, ZoneId zone) {
    private static final String VERSION = "1";

    /** Empty if no refill has described the job. */
    static Optional<Job> read(Redis redis, String name) {
        String key = "pool:job:" + name;
        List<String> fields = redis.run(Script.READ_JOB, List.of(key),
                        "v", "format", "pattern", "alphabet", "case_sensitive", "zone", "utc_offset")
                .stream().map(String::valueOf).toList();
        if (fields.get(0).isEmpty()) {
            return Optional.empty();
        } else if (!fields.get(0).equals(VERSION)) {
            throw new CodePoolException(
                    key + " was written by a newer release of pool. Upgrade this library.", null);
        }
        try {
            Format format = new Format(new Format.Definition(
                    fields.get(1), fields.get(2), fields.get(3), Boolean.parseBoolean(fields.get(4))));
            return Optional.of(new Job(name, format, zone(fields.get(5), fields.get(6))));
        } catch (RuntimeException error) {
            throw new CodePoolException(key + " is unreadable. Delete it, and run `pool refill`.", error);
        }
    }

    /** The refill's host may have no name for its zone, or one that this Java does not know yet. */
    private static ZoneId zone(String name, String offsetSeconds) {
        return ZoneId.getAvailableZoneIds().contains(name)
                ? ZoneId.of(name)
                : ZoneOffset.ofTotalSeconds(Integer.parseInt(offsetSeconds));
    }

    Period periodAt(Instant instant) {
        return Period.at(instant, format.grain(), zone);
    }

    static String stateKey(String list) {
        return "pool:state:{" + list + "}";
    }

    String listKey(Period period) {
        return "pool:" + name + ":" + period.name();
    }
}
