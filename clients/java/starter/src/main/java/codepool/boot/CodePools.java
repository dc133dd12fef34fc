package codepool.boot;

import codepool.CodePool;
import codepool.RedisConnector;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.context.SmartLifecycle;

/**
 * The pools of the jobs that the application's settings name.
 *
 * <p>They drop their reserves whenever the application is stopped. So a checkpoint of the process holds no
 * codes, and copies restored from it can't issue the same ones.
 */
public final class CodePools implements SmartLifecycle, AutoCloseable {
    private final Map<String, CodePool> pools = new LinkedHashMap<>();
    private volatile boolean isRunning = true;

    CodePools(RedisConnector connector, CodePoolProperties settings) {
        List<String> jobs =
                Stream.concat(Stream.of(settings.job()), settings.otherJobs().stream()).distinct().toList();
        if (!jobs.containsAll(settings.reserves().keySet())) {
            throw new IllegalArgumentException("codepool.reserves names " + settings.reserves().keySet()
                    + ", but the jobs are " + jobs + ". Add the others to codepool.other-jobs.");
        }
        // All are checked before any starts its thread.
        List<CodePool.Builder> builders = jobs.stream()
                .map(job -> CodePool.builder(connector, job)
                        .reserve(settings.reserves().getOrDefault(job, settings.reserve()))
                        .acceptWatched(settings.acceptWatched())
                        .maxWait(settings.maxWait()))
                .toList();
        builders.stream().map(CodePool.Builder::build).forEach(pool -> pools.put(pool.job(), pool));
    }

    public CodePool get(String job) {
        CodePool pool = pools.get(job);
        if (pool == null) {
            throw new IllegalArgumentException("the jobs are " + pools.keySet() + ", and \"" + job
                    + "\" is none of them. Add it to codepool.other-jobs.");
        }
        return pool;
    }

    List<CodePool> all() {
        return List.copyOf(pools.values());
    }

    @Override
    public void start() {
        pools.values().forEach(CodePool::reopen);
        isRunning = true;
    }

    @Override
    public void stop() {
        isRunning = false;
        pools.values().forEach(CodePool::close);
    }

    @Override
    public void close() {
        stop();
    }

    @Override
    public boolean isRunning() {
        return isRunning;
    }

    /** That of the connection factory, which is well below a web server's, so requests end first. */
    @Override
    public int getPhase() {
        return 0;
    }
}
