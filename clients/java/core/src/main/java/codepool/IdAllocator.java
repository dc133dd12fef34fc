package codepool;

import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/** Turns counters from Redis into order ids, with the keys and the script that Rust uses. */
final class IdAllocator {
    private static final long MAX_COUNTER = 0xFFFF_FFFFL;
    private static final int DAILY_GUARD_SECONDS = 7 * 86_400;
    private static final long SECOND_MS = 1000;

    private final String prefix;
    private final Instant epoch;
    private final ZoneId zone;
    /** Null until Redis has been reached. */
    private Boolean isCluster;
    /** Redis's clock when last seen, which tells the day of the counter. At first it is a guess. */
    private Instant redisTime = Instant.now();
    private long lastId;

    /** The answer to a request for ids. */
    sealed interface Answer {
    }

    record Ids(long first) implements Answer {
    }

    record AskAgain(long afterMillis) implements Answer {
    }

    IdAllocator(String prefix, Instant epoch, ZoneId zone) {
        this.prefix = prefix;
        this.epoch = epoch;
        this.zone = zone;
    }

    /** Asks for {@code count} consecutive ids. */
    Answer ask(Redis redis, int count) {
        Period day = Period.at(redisTime, Period.Grain.DAY, zone);
        String counter = "icr:" + prefix + ":" + day.name().replace('-', ':');
        if (isCluster == null) {
            isCluster = redis.run(Script.IS_CLUSTER, List.of(counter)).get(0).equals("1");
        }
        // In a cluster the guard must share the counter's slot, so each day has its own.
        String guard = "pool:id:{" + (isCluster ? counter : prefix) + "}";
        List<Object> args = new ArrayList<>(
                List.of(count, day.start().getEpochSecond(), day.end().getEpochSecond()));
        if (isCluster) {
            args.add(DAILY_GUARD_SECONDS);
        }

        List<Object> reply = redis.run(Script.COUNTER, List.of(counter, guard), args.toArray());
        redisTime = Instant.ofEpochMilli((Long) reply.get(0));
        if (!(reply.get(1) instanceof Long last)) {
            return new AskAgain((Long) reply.get(2));
        }
        long first = compose(counter, last - count + 1, last);
        if (first <= lastId) {
            // Redis has lost its guard and had its clock set back, but we remember.
            return new AskAgain(SECOND_MS);
        }
        lastId = first + count - 1;
        return new Ids(first);
    }

    private long compose(String counter, long first, long last) {
        long seconds = redisTime.getEpochSecond() - epoch.getEpochSecond();
        if (seconds < 0 || seconds >= Integer.MAX_VALUE) {
            throw new CodePoolException(redisTime + " does not fit an id whose epoch is " + epoch
                    + ". The epoch must be in the past, by less than 68 years.", null);
        } else if (first < 1 || last > MAX_COUNTER) {
            throw new CodePoolException("the counter " + counter + " no longer fits in 32 bits."
                    + " Ids resume tomorrow. Look for whatever else changes that key.", null);
        }
        return seconds << Integer.SIZE | first;
    }
}
