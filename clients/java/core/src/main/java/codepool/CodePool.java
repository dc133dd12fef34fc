package codepool;

import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/**
 * Issues one job's codes, each at most once. Threads share one.
 *
 * <p>It keeps a reserve of codes in memory, so that issuing goes on while Redis fails over. It learns the
 * job's format and time zone from Redis, where {@code pool refill} publishes them.
 *
 * <pre>{@code
 * CodePool codes = CodePool.builder(new RedissonConnector(redisson), "verify").build();
 * String code = codes.pop();
 * }</pre>
 */
public final class CodePool implements AutoCloseable {
    public static final Duration DEFAULT_RESERVE = Duration.ofSeconds(60);
    public static final Duration DEFAULT_MAX_WAIT = Duration.ofSeconds(2);
    private static final Duration LONGEST_RESERVE = Duration.ofHours(1);
    private static final Pattern JOB_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");

    private final RedisConnector connector;
    private final String job;
    private final Duration maxWait;
    private final Reserve reserve;
    private final Fetcher fetcher;
    private final AtomicLong failedPops = new AtomicLong();
    /** Null while closed. */
    private volatile Worker worker;

    private CodePool(Builder settings) {
        connector = settings.connector;
        job = settings.job;
        maxWait = settings.maxWait;
        reserve = new Reserve(settings.reserve, settings.clock);
        fetcher = new Fetcher(job, reserve, settings.reserve, settings.clock, settings.acceptsWatched);
    }

    public static Builder builder(RedisConnector connector, String job) {
        return new Builder(connector, job);
    }

    /**
     * Issues a code. If its order then fails, drop the code. While the reserve is empty, this waits
     * for Redis, up to the longest wait.
     *
     * @throws EmptyPoolException if the pool has run out, or was never loaded
     * @throws StalePoolException if Redis has gone back in time, and no refill has come since
     * @throws RedisUnreachableException if Redis gave no proper answer
     */
    public String pop() {
        if (worker == null) {
            throw new IllegalStateException("the pool of the job " + job + " is closed");
        }
        try {
            return Replies.await(reserve.take(), maxWait, fetcher::reasonForNoCode);
        } catch (CodePoolException error) {
            failedPops.incrementAndGet();
            throw error;
        }
    }

    /**
     * Cleans up a code as a person typed it, and checks its date and its check character. It needs
     * Redis only until the job's format is known, and until then fails as {@link #pop} does.
     *
     * @throws InvalidCodeException if the text is no code of this job
     */
    public Code parse(String typed) {
        return fetcher.awaitJob(maxWait).format().parse(Objects.requireNonNull(typed, "typed"));
    }

    /**
     * Call this when a unique index refuses the code, and then pop another. It drops the reserve, and has the
     * pool made stale, so that no service issues from it until a refill has replaced it. It does not wait for
     * Redis, whose user needs {@code +hset +hdel}.
     *
     * @throws InvalidCodeException if the text is no code of this job
     */
    public void reportRepeat(String code) {
        fetcher.reportRepeat(parse(code));
    }

    /** It does not ask Redis. */
    public CodePoolStatus status() {
        return new CodePoolStatus(reserve.held(), fetcher.redisAnswers(),
                fetcher.problem().map(Throwable::getMessage),
                fetcher.fetches.get(), fetcher.failedFetches.get(), failedPops.get());
    }

    public String job() {
        return job;
    }

    /** Goes on after {@link #close}, as after restoring a snapshot of the process. */
    public synchronized void reopen() {
        if (worker == null) {
            worker = new Worker("codepool-" + job, connector, fetcher::run);
        }
    }

    /** Ends the pool's thread and its connection. The codes in reserve are burned. */
    @Override
    public synchronized void close() {
        Worker running = worker;
        worker = null;
        if (running != null) {
            running.stop();
        }
        reserve.dropCodes();
    }

    /** The settings of a pool. */
    public static final class Builder {
        private final RedisConnector connector;
        private final String job;
        private Duration reserve = DEFAULT_RESERVE;
        private Duration maxWait = DEFAULT_MAX_WAIT;
        private Clock clock = Clock.systemUTC();
        private boolean acceptsWatched;

        private Builder(RedisConnector connector, String job) {
            if (!JOB_NAME.matcher(job).matches()) {
                throw new IllegalArgumentException("\"" + job + "\" cannot be a job's name. Use up to 64 ASCII"
                        + " letters, digits, '-', '_' and '.', starting with a letter or digit.");
            }
            this.connector = Objects.requireNonNull(connector, "connector");
            this.job = job;
        }

        /** How long of recent demand to keep in memory, up to an hour. With zero, each pop asks Redis. */
        public Builder reserve(Duration length) {
            if (length.isNegative() || length.compareTo(LONGEST_RESERVE) > 0) {
                throw new IllegalArgumentException("the reserve is " + length + ", but must be zero to an hour");
            }
            reserve = length;
            return this;
        }

        /** How long a pop waits for Redis when the reserve is empty. */
        public Builder maxWait(Duration longest) {
            maxWait = Replies.checkMaxWait(longest);
            return this;
        }

        /**
         * Whether to issue from a Redis that shows scripts no replication id. A watcher must then run, and
         * codes can repeat until it has replaced the pool: see {@link CodePool#reportRepeat}.
         */
        public Builder acceptWatched(boolean accepts) {
            acceptsWatched = accepts;
            return this;
        }

        /** Tells what day it is. Its zone is not used: the job's is. */
        public Builder clock(Clock source) {
            clock = Objects.requireNonNull(source, "source");
            return this;
        }

        /** Starts fetching in the background. It does not fail if Redis is away. */
        public CodePool build() {
            CodePool pool = new CodePool(this);
            pool.reopen();
            return pool;
        }
    }
}
