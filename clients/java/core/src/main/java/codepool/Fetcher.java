package codepool;

import java.lang.System.Logger.Level;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** The work of a pool's thread: it keeps the reserve filled, and knows what is wrong if it can't. */
final class Fetcher {
    /** Even a full reserve asks this often, to learn of imports and of outages. */
    private static final Duration POLL = Duration.ofMillis(250);
    /** After a try that was in vain, however many callers wait. */
    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);
    private static final Duration JOB_INTERVAL = Duration.ofSeconds(5);
    /** Redis counts as not answering after this, without waiting for a fetch to time out. */
    private static final Duration MAX_SILENCE = Duration.ofSeconds(2);
    /** The next period's codes are fetched the reserve's length before it begins, or at least this. */
    private static final long MIN_LEAD_SECONDS = 10;
    private static final System.Logger LOG = System.getLogger(CodePool.class.getName());

    final AtomicLong fetches = new AtomicLong();
    final AtomicLong failedFetches = new AtomicLong();
    private final String jobName;
    private final Reserve reserve;
    private final Duration length;
    private final Clock clock;
    private final boolean acceptsWatched;
    private final Reports reports = new Reports();
    private final CompletableFuture<Void> jobIsKnown = new CompletableFuture<>();
    private volatile Job job;
    private long jobReadAt;
    private volatile Outcome last = new Outcome(false, Optional.of(Replies.silence()), System.nanoTime());
    private boolean hasWarned;

    /** How a try ended, and when by {@code System.nanoTime}. */
    private record Outcome(boolean wasAnswered, Optional<CodePoolException> problem, long time) {
        boolean isRecent() {
            return System.nanoTime() - time < MAX_SILENCE.toNanos();
        }
    }

    Fetcher(String jobName, Reserve reserve, Duration length, Clock clock, boolean acceptsWatched) {
        this.jobName = jobName;
        this.reserve = reserve;
        this.length = length;
        this.clock = clock;
        this.acceptsWatched = acceptsWatched;
    }

    /** Once it has been read, it is known for good, whatever becomes of Redis. */
    Job awaitJob(Duration maxWait) {
        if (job == null) {
            Replies.await(jobIsKnown.copy(), maxWait, this::reasonForNoCode);
        }
        return job;
    }

    /** The job must be known. A code of a period that is over says nothing of the current pool. */
    void reportRepeat(Code code) {
        Period current = job.periodAt(clock.instant());
        if (code.date().map(date -> current.name().startsWith(date.toString())).orElse(true)) {
            reports.add(job.listKey(current));
            reserve.dropCodes();
            reserve.wakeFetcher();
        }
    }

    boolean redisAnswers() {
        Outcome outcome = last;
        return outcome.wasAnswered() && outcome.isRecent();
    }

    Optional<CodePoolException> problem() {
        Outcome outcome = last;
        return outcome.wasAnswered() && !outcome.isRecent() ? Optional.of(Replies.silence()) : outcome.problem();
    }

    CodePoolException reasonForNoCode() {
        return problem().orElseGet(Replies::silence);
    }

    void run(Worker worker, Redis redis) throws InterruptedException {
        while (worker.isWanted()) {
            boolean isWorthRepeating = false;
            fetches.incrementAndGet();
            try {
                isWorthRepeating = fetchRound(redis);
            } catch (RuntimeException error) {
                if (!worker.isWanted()) {
                    return;
                }
                failedFetches.incrementAndGet();
                note(false, error instanceof CodePoolException known
                        ? known
                        : new CodePoolException("Redis's answer could not be read", error));
            }
            if (last.problem().isPresent()) {
                redis.doubtServer();
                Thread.sleep(RETRY_PAUSE.toMillis());
            }
            reserve.awaitNeed(isWorthRepeating ? Duration.ZERO : POLL);
        }
    }

    /** Returns whether another round at once is likely to bring more. */
    private boolean fetchRound(Redis redis) {
        reports.send(redis);
        readJobIfDue(redis);
        if (job == null) {
            note(true, new EmptyPoolException("Redis knows no job \"" + jobName + "\". Run `pool refill`."
                    + " If it has run, compare its job's name and its Redis with these, and upgrade it."));
            return false;
        }
        Instant now = clock.instant();
        Period current = job.periodAt(now);
        boolean endsSoon = current.timeLeft(now) <= Math.max(length.toSeconds(), MIN_LEAD_SECONDS);
        List<Period> periods = endsSoon ? List.of(current, job.periodAt(current.end())) : List.of(current);

        boolean isWorthRepeating = false;
        for (Shelf shelf : reserve.shelvesFor(periods, now)) {
            String list = job.listKey(shelf.period);
            Reserve.Order order = reserve.order(shelf);
            Fetched fetched = Fetched.from(redis, list, order.needed(), order.spare(), acceptsWatched);
            if (shelf.period.equals(current)) {
                note(true, problemOf(fetched.condition(), list));
            }
            isWorthRepeating |= reserve.receive(shelf, order, fetched);
        }
        return isWorthRepeating;
    }

    private void readJobIfDue(Redis redis) {
        if (job != null && System.nanoTime() - jobReadAt < JOB_INTERVAL.toNanos()) {
            return;
        }
        // An emptied Redis has no description for a while. The last one still holds.
        Job.read(redis, jobName).ifPresent(described -> {
            if (job != null && !job.format().definition().equals(described.format().definition())) {
                reserve.dropCodes();
            }
            job = described;
            jobIsKnown.complete(null);
        });
        jobReadAt = System.nanoTime();
    }

    private static CodePoolException problemOf(Fetched.Condition condition, String list) {
        return switch (condition) {
            case LIVE -> null;
            case EMPTY -> new EmptyPoolException("the pool " + list + " is empty. Run `pool refill`.");
            case STALE -> new StalePoolException("the pool " + list + " is stale: Redis restarted or failed"
                    + " over, so issued codes may be back in it, or a `pool revoke` has stopped it."
                    + " The next `pool refill` replaces it.");
        };
    }

    /** Logs when trouble begins and when it ends, and nothing in between. */
    private void note(boolean wasAnswered, CodePoolException problem) {
        last = new Outcome(wasAnswered, Optional.ofNullable(problem), System.nanoTime());
        if (problem != null && !hasWarned) {
            LOG.log(Level.WARNING, "The job " + jobName + " gets no codes from Redis, and has " + reserve.held()
                    + " in reserve: " + problem.getMessage());
        } else if (problem == null && hasWarned) {
            LOG.log(Level.INFO, "The job " + jobName + " gets codes from Redis again");
        }
        hasWarned = problem != null;
    }
}
