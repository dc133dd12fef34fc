package codepool.redisson;

import codepool.RedisConnector;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;

/** Reaches Redis through the application's Redisson, which follows failovers itself. */
public final class RedissonConnector implements RedisConnector {
    /** Redisson 3 calls it MULTI, and Redisson 4 LIST. */
    private static final RScript.ReturnType LIST = Stream.of(RScript.ReturnType.values())
            .filter(type -> Set.of("MULTI", "LIST").contains(type.name()))
            .findAny().orElseThrow();

    private final RedissonClient redisson;

    public RedissonConnector(RedissonClient redisson) {
        this.redisson = redisson;
    }

    @Override
    public Session connect(Duration timeout) {
        // The application's own codec would pop codes, fail to decode them, and so burn them.
        return new Scripts(redisson.getScript(StringCodec.INSTANCE), timeout);
    }

    private record Scripts(RScript scripts, Duration timeout) implements Session {
        @Override
        public List<Object> evalSha(String sha, List<String> keys, List<String> args) {
            return await(scripts.evalShaAsync(
                    keys.get(0), RScript.Mode.READ_WRITE, sha, LIST, List.copyOf(keys), args.toArray()));
        }

        @Override
        public List<Object> eval(String script, List<String> keys, List<String> args) {
            return await(scripts.evalAsync(
                    keys.get(0), RScript.Mode.READ_WRITE, script, LIST, List.copyOf(keys), args.toArray()));
        }

        @Override
        public void close() {
            // The connections are the application's.
        }

        private List<Object> await(Future<List<Object>> reply) {
            try {
                return reply.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
            } catch (ExecutionException failed) {
                throw new IllegalStateException(failed.getCause());
            } catch (TimeoutException late) {
                throw new IllegalStateException("no answer within " + timeout.toMillis() + " ms");
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException(interrupted);
            } finally {
                // Or Redisson would try again later, and pop codes for nobody.
                reply.cancel(false);
            }
        }
    }
}
