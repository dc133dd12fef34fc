package codepool;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Pattern;

/**
 * Makes order ids for one prefix, which are unique and increase across threads and processes, Rust's
 * included. Threads share one: calls that overlap share a round trip.
 *
 * <p>An id is {@code (seconds since the epoch) << 32 | counter}. The low bits give away the day's order
 * count, so do not show one to customers. Ids have no reserve, so each needs Redis.
 */
public final class OrderIds implements AutoCloseable {
    public static final Instant DEFAULT_EPOCH = Instant.parse("2023-01-01T00:00:00Z");
    /** Long enough for a new connection, and then for the next second to begin. */
    private static final Duration MAX_WAIT = Duration.ofSeconds(5);
    private static final long RETRY_PAUSE_MS = 50;
    private static final long MAX_PAUSE_MS = 1000;
    private static final int MAX_PREFIX_BYTES = 200;
    private static final Pattern PREFIX = Pattern.compile("[^\\p{IsWhite_Space}\\p{Cc}{}]+");

    private final Instant epoch;
    private final IdAllocator allocator;
    private final BlockingQueue<CompletableFuture<Long>> requests = new LinkedBlockingQueue<>();
    private final Worker worker;
    private volatile CodePoolException reasonForNoId = Replies.silence();

    /** With the default epoch, and the host's time zone. */
    public OrderIds(RedisConnector connector, String prefix) {
        this(connector, prefix, DEFAULT_EPOCH, ZoneId.systemDefault());
    }

    /** All makers of one prefix must agree on the epoch, and on the zone of the date in the counter's key. */
    public OrderIds(RedisConnector connector, String prefix, Instant epoch, ZoneId zone) {
        if (!PREFIX.matcher(prefix).matches()
                || prefix.getBytes(StandardCharsets.UTF_8).length > MAX_PREFIX_BYTES) {
            throw new IllegalArgumentException(
                    "\"" + prefix + "\" cannot be a prefix. Use 1 to 200 bytes, without spaces or braces.");
        }
        this.epoch = epoch;
        allocator = new IdAllocator(prefix, epoch, zone);
        worker = new Worker("codepool-ids-" + prefix, connector, this::serve);
    }

    /**
     * Makes an id. After Redis has restarted or failed over, this waits for the next second.
     *
     * @throws RedisUnreachableException if there was none to be had for five seconds
     */
    public long nextId() {
        if (!worker.isWanted()) {
            throw new IllegalStateException("these order ids are closed");
        }
        CompletableFuture<Long> reply = new CompletableFuture<>();
        requests.add(reply);
        return Replies.await(reply, MAX_WAIT, () -> reasonForNoId);
    }

    /** The second at which an id was made. */
    public Instant timeOf(long id) {
        if (id <= 0) {
            throw new IllegalArgumentException(id + " is not an order id, as those are positive");
        }
        return Instant.ofEpochSecond(epoch.getEpochSecond() + (id >> Integer.SIZE));
    }

    @Override
    public void close() {
        worker.stop();
    }

    private void serve(Worker self, Redis redis) throws InterruptedException {
        List<CompletableFuture<Long>> group = new ArrayList<>();
        while (self.isWanted()) {
            if (group.isEmpty()) {
                group.add(requests.take());
            }
            requests.drainTo(group);
            try {
                answer(group, redis);
            } catch (RedisUnreachableException error) {
                reasonForNoId = error;
                Thread.sleep(RETRY_PAUSE_MS);
            } catch (RuntimeException error) {
                CodePoolException refusal = error instanceof CodePoolException known
                        ? known
                        : new CodePoolException("Redis's answer could not be read", error);
                group.forEach(reply -> reply.completeExceptionally(refusal));
            }
            group.removeIf(CompletableFuture::isDone);
        }
    }

    private void answer(List<CompletableFuture<Long>> group, Redis redis) throws InterruptedException {
        IdAllocator.Answer answer = allocator.ask(redis, group.size());
        if (answer instanceof IdAllocator.Ids ids) {
            reasonForNoId = Replies.silence();
            for (int place = 0; place < group.size(); place++) {
                group.get(place).complete(ids.first() + place);
            }
        } else if (answer instanceof IdAllocator.AskAgain again) {
            reasonForNoId = new RedisUnreachableException("Redis's clock is behind the last id. It was set"
                    + " back. Ids resume when it has caught up, or is set right.", null);
            Thread.sleep(Math.min(again.afterMillis(), MAX_PAUSE_MS));
        }
    }
}
