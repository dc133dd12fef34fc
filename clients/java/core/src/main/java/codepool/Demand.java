package codepool;

import java.time.Duration;

/**
 * The codes that a service has issued lately, and so how many it should hold. Rust does the same
 * sums, and tests/vectors/reserve.csv holds both to them.
 *
 * @param sustained in as long as the reserve should last
 * @param rush in the last three seconds
 */
record Demand(long sustained, long rush) {
    /** A rush is taken to go on, so that the reserve is built in seconds. */
    static final Duration RUSH = Duration.ofSeconds(3);
    /** In case it does not go on, a rush may claim only this share of the codes that are waiting. */
    private static final long RUSH_SHARE = 4;
    private static final long MAX_CODES = 100_000;
    /** A quiet service holds this share of the pool, but no more than MAX_FLOOR. */
    private static final long FLOOR_SHARE = 200;
    private static final long MAX_FLOOR = 100;
    /** Fewer calls than this say nothing of a rate. */
    private static final long FEW_CALLS = 20;
    /** What is held for a period that is about to end lasts this much longer than the period. */
    private static final long MARGIN_SECONDS = 5;

    int target(Duration length, Supply supply, long secondsLeft) {
        if (length.isZero()) {
            return 0;
        }
        long ifRushGoesOn = Math.min(scale(counted(rush), length, RUSH), supply.waiting() / RUSH_SHARE);
        long forWholeLength = Math.max(counted(sustained), ifRushGoesOn);
        Duration untilEnd = Duration.ofSeconds(secondsLeft + MARGIN_SECONDS);
        Duration neededFor = untilEnd.compareTo(length) < 0 ? untilEnd : length;
        long floor = Math.min((supply.refilled() + FLOOR_SHARE - 1) / FLOOR_SHARE, MAX_FLOOR);
        return (int) Math.max(floor, Math.min(scale(forWholeLength, neededFor, length), MAX_CODES));
    }

    static long scale(long codes, Duration to, Duration from) {
        return codes * to.toMillis() / Math.max(from.toMillis(), 1);
    }

    private static long counted(long codes) {
        return codes < FEW_CALLS ? 0 : codes;
    }
}
