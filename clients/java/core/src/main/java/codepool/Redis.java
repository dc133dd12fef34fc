package codepool;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** One thread's session with Redis, which is opened when needed and given up after any failure. */
final class Redis implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final Duration MIN_SESSION_AGE = Duration.ofSeconds(5);
    private static final int MAX_CAUSES = 20;
    private static final int MAX_MESSAGE = 200;
    private static final System.Logger LOG = System.getLogger(CodePool.class.getName());

    private final RedisConnector connector;
    private RedisConnector.Session session;
    /** It is closed only after the next try, so that the client library keeps its threads in between. */
    private RedisConnector.Session retired;
    private long connectedAt;

    Redis(RedisConnector connector) {
        this.connector = connector;
    }

    List<Object> run(Script script, List<String> keys, Object... args) {
        List<String> texts = Stream.of(args).map(String::valueOf).toList();
        RedisConnector.Session previous = retired;
        retired = null;
        try {
            if (session == null) {
                session = connector.connect(TIMEOUT);
                connectedAt = System.nanoTime();
            }
            return runCached(script, keys, texts);
        } catch (RuntimeException error) {
            if (answered(error, "STALE")) {
                throw new CodePoolException("Redis shows no replication id, so a rollback can't be detected."
                        + " Give this user +info. If the server hides the id, run a watcher and set"
                        + " acceptWatched.", error);
            }
            retire();
            throw new RedisUnreachableException("Redis failed: " + rootMessage(error), error);
        } finally {
            close(previous);
        }
    }

    private List<Object> runCached(Script script, List<String> keys, List<String> args) {
        try {
            return session.evalSha(script.sha(), keys, args);
        } catch (RuntimeException error) {
            if (!answered(error, "NOSCRIPT")) {
                throw error;
            }
            // This caches it too, and needs no permission for SCRIPT LOAD.
            return session.eval(script.body(), keys, args);
        }
    }

    /** A server that has no codes may be an old master that nobody refills. So look again, now and then. */
    void doubtServer() {
        if (System.nanoTime() - connectedAt >= MIN_SESSION_AGE.toNanos()) {
            retire();
        }
    }

    private void retire() {
        if (session != null) {
            retired = session;
            session = null;
        }
    }

    @Override
    public void close() {
        close(retired);
        close(session);
    }

    private static void close(RedisConnector.Session old) {
        // An interrupt would cut the closing short, and leave connections open.
        boolean wasInterrupted = Thread.interrupted();
        try {
            if (old != null) {
                old.close();
            }
        } catch (RuntimeException error) {
            LOG.log(System.Logger.Level.DEBUG, "a connection to Redis did not close cleanly", error);
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Only the start of a message counts, as a client library may quote the script after it. */
    private static boolean answered(Throwable error, String word) {
        return messages(error).anyMatch(message -> message.startsWith(word));
    }

    private static String rootMessage(Throwable error) {
        String message = messages(error).reduce((outer, inner) -> inner).orElseThrow();
        return message.substring(0, Math.min(message.length(), MAX_MESSAGE));
    }

    private static Stream<String> messages(Throwable error) {
        return Stream.iterate(error, cause -> cause != null, Throwable::getCause)
                .limit(MAX_CAUSES)
                .map(cause -> cause.getMessage() != null ? cause.getMessage() : cause.toString());
    }
}
