package codepool;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The pools that have given a repeated code, until Redis has been told. */
final class Reports {
    /** For this long after a pool was declared stale, codes of its old list may still be on their way. */
    private static final Duration AFTERMATH = Duration.ofSeconds(2);
    private static final Pattern DENIAL = Pattern.compile("NOPERM|can't run|permission");
    private static final System.Logger LOG = System.getLogger(CodePool.class.getName());

    private final Set<String> lists = ConcurrentHashMap.newKeySet();

    void add(String list) {
        lists.add(list);
    }

    /** If Redis is away, the reports stay for the next time. */
    void send(Redis redis) {
        for (String list : lists) {
            try {
                redis.run(Script.CONDEMN, List.of(Job.stateKey(list)), UUID.randomUUID(), System.currentTimeMillis(),
                        AFTERMATH.toMillis());
            } catch (CodePoolException refusal) {
                if (!DENIAL.matcher(refusal.getMessage()).find()) {
                    throw refusal;
                }
                LOG.log(Level.ERROR, "The repeat from " + list + " could not be reported, so run `pool refill"
                        + " --replace`. The Redis user needs +hset +hdel: " + refusal.getMessage());
            }
            lists.remove(list);
        }
    }
}
