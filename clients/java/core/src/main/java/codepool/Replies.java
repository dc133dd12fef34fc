package codepool;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** A caller's bounded wait for a {@link Worker}. */
final class Replies {
    private static final Duration LONGEST_WAIT = Duration.ofHours(1);

    private Replies() {
    }

    static Duration checkMaxWait(Duration maxWait) {
        if (maxWait.isNegative() || maxWait.isZero() || maxWait.compareTo(LONGEST_WAIT) > 0) {
            throw new IllegalArgumentException("the longest wait is " + maxWait
                    + ", but must be above zero and at most an hour");
        }
        return maxWait;
    }

    /** Gives up by cancelling the reply, which tells the worker that nobody waits for it. */
    static <T> T await(CompletableFuture<T> reply, Duration maxWait, Supplier<CodePoolException> reason) {
        try {
            return reply.get(maxWait.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException failed) {
            throw ((CodePoolException) failed.getCause()).forCaller();
        } catch (TimeoutException late) {
            if (reply.cancel(false)) {
                throw reason.get().forCaller();
            }
            return await(reply, maxWait, reason);
        } catch (InterruptedException interrupted) {
            reply.cancel(false);
            Thread.currentThread().interrupt();
            throw new CodePoolException("interrupted while waiting for Redis", interrupted);
        }
    }

    static CodePoolException silence() {
        return new RedisUnreachableException(
                "Redis did not answer in time. Check that it is running, and its address.", null);
    }
}
