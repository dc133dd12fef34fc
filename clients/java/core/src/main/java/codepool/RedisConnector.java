package codepool;

import java.time.Duration;
import java.util.List;

/**
 * The way to Redis. codepool-spring-data and codepool-redisson each have one.
 *
 * <p>A session is closed after any failure, and the next one must find the master afresh. That is
 * how a failover is followed.
 */
public interface RedisConnector {
    /** Connects to the master. No step, here or in the session, may take longer than the timeout. */
    Session connect(Duration timeout);

    /**
     * Runs scripts on the master that has their first key, from one thread. Each script returns a
     * list of strings, numbers and nulls. An error of Redis must be the start of the message of the
     * exception, or of one of its causes. A script may be sent again: that only burns codes.
     */
    interface Session extends AutoCloseable {
        List<Object> evalSha(String sha, List<String> keys, List<String> args);

        List<Object> eval(String script, List<String> keys, List<String> args);

        @Override
        void close();
    }
}
