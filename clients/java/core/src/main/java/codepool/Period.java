package codepool;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/**
 * The day or hour that a pool is for.
 *
 * @param name as in the pool's key
 * @param end the instant after its last
 */
record Period(String name, Instant start, Instant end) {
    private static final Period ALL = new Period("all", Instant.MIN, Instant.MAX);

    /** How long one pool of a format lasts. */
    enum Grain { ALL, DAY, HOUR }

    static Period at(Instant instant, Grain grain, ZoneId zone) {
        if (grain == Grain.ALL) {
            return ALL;
        }
        ChronoUnit unit = grain == Grain.DAY ? ChronoUnit.DAYS : ChronoUnit.HOURS;
        LocalDateTime first = LocalDateTime.ofInstant(instant, zone).truncatedTo(unit);
        String hour = grain == Grain.HOUR ? String.format(Locale.ROOT, "T%02d", first.getHour()) : "";

        // A time that the clocks repeat belongs to one period, both times round.
        LocalDateTime next = first.plus(1, unit);
        LocalDateTime lastSecond = next.minusSeconds(1);
        Instant end = zone.getRules().getValidOffsets(lastSecond).size() > 1
                ? lastSecond.atZone(zone).withLaterOffsetAtOverlap().toInstant().plusSeconds(1)
                : next.atZone(zone).toInstant();
        return new Period(first.toLocalDate() + hour, first.atZone(zone).toInstant(), end);
    }

    boolean contains(Instant instant) {
        return !instant.isBefore(start) && instant.isBefore(end);
    }

    /** In seconds. For a format without a date, that is millions of years. */
    long timeLeft(Instant now) {
        return Math.max(end.getEpochSecond() - now.getEpochSecond(), 0);
    }
}
