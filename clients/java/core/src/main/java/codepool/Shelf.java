package codepool;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

/** The codes that are held for one period. {@link Reserve}'s lock guards it. */
final class Shelf {
    /** About half a millisecond of Redis's time. */
    private static final int MAX_PIECE = 2000;

    final Period period;
    final Deque<String> codes = new ArrayDeque<>();
    /** Every stamp seen. A rollback can bring an earlier one back, which is no news. */
    private final Set<String> stamps = new HashSet<>();
    private Supply supply = new Supply(0, 0);
    private int target;
    /** With fewer codes than this, the next fetch should not wait for its time. */
    private int alarmLevel;

    Shelf(Period period) {
        this.period = period;
    }

    void setTarget(Demand demand, Duration length, Instant now) {
        target = demand.target(length, supply, period.timeLeft(now));
    }

    /** How many spare codes the next fetch should ask for. */
    int nextPiece() {
        return Math.max(Math.min(target - codes.size(), MAX_PIECE), 0);
    }

    /** True only once, until codes have arrived again. */
    boolean hasRunLow() {
        boolean isLow = codes.size() < alarmLevel;
        if (isLow) {
            alarmLevel = 0;
        }
        return isLow;
    }

    /** Returns whether another fetch at once is likely to bring more. */
    boolean receive(Fetched fetched, int spareAskedFor) {
        boolean isRestamped = !fetched.stamp().isEmpty() && stamps.add(fetched.stamp());
        if (isRestamped) {
            codes.clear();
        }
        codes.addAll(fetched.codes());

        boolean hasGrown = fetched.supply().refilled() > supply.refilled();
        supply = fetched.supply();
        int brought = fetched.codes().size();
        alarmLevel = brought > 0 || spareAskedFor == 0 ? (target + 1) / 2 : 0;
        boolean wasOnlyAPiece = brought > 0 && (brought < spareAskedFor || spareAskedFor == MAX_PIECE);
        return wasOnlyAPiece || isRestamped || hasGrown;
    }
}
