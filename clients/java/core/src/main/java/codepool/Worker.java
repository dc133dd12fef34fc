package codepool;

import java.time.Duration;

/**
 * A thread that talks to Redis for its callers. So their waits are bounded whatever the client
 * library does, and no transaction of theirs can take a script in.
 */
final class Worker {
    private static final Duration MAX_STOP_WAIT = Duration.ofSeconds(10);

    /** Goes on until it is interrupted, or is told that it is no longer wanted. */
    interface Work {
        void run(Worker worker, Redis redis) throws InterruptedException;
    }

    private final Thread thread;
    /** A client library may swallow the interrupt. */
    private volatile boolean isWanted = true;

    Worker(String name, RedisConnector connector, Work work) {
        thread = new Thread(() -> {
            try (Redis redis = new Redis(connector)) {
                work.run(this, redis);
            } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }

    boolean isWanted() {
        return isWanted;
    }

    void stop() {
        isWanted = false;
        thread.interrupt();
        try {
            thread.join(MAX_STOP_WAIT.toMillis());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
