package codepool;

import java.util.List;
import java.util.Locale;

/**
 * What one round trip for codes gave.
 *
 * @param stamp changes when codes that were popped must no longer be issued; empty for none
 */
record Fetched(Condition condition, String stamp, Supply supply, List<String> codes) {
    enum Condition { LIVE, EMPTY, STALE }

    /** Pops {@code needed} codes, and up to {@code spare} more if those are a small share of the pool. */
    static Fetched from(Redis redis, String list, int needed, int spare, boolean acceptsWatched) {
        List<Object> reply = redis.run(Script.FETCH, List.of(list, Job.stateKey(list)), needed, spare,
                acceptsWatched ? "watched" : "guarded");
        return new Fetched(
                Condition.valueOf(reply.get(0).toString().toUpperCase(Locale.ROOT)),
                reply.get(1).toString(),
                new Supply((Long) reply.get(2), (Long) reply.get(3)),
                reply.get(4).toString().lines().toList());
    }
}
