package codepool.benchmarks;

import codepool.CodePool;
import codepool.springdata.SpringDataConnector;
import codepool.testing.RedisServer;
import codepool.testing.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Objects;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.util.FileSystemUtils;

/** Codes a second, through Spring Data Redis on Lettuce. */
@State(Scope.Benchmark)
@Fork(value = 1, jvmArgs = "-Xmx1g")
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class Issuing {
    private static final String ALPHABET = "123456789ABCDEFGHJKMNPQRSTUVWXYZ";
    private static final String JOB = "size = 1_000_000\n[format]\nname = 'bench'\npattern = '########'";
    private static final String LIST = "pool:bench:all";

    private final SecureRandom random = new SecureRandom();
    private Site site;
    private RedisServer server;
    private LettuceConnectionFactory factory;
    private StringRedisTemplate redis;

    /** Its reserve holds at most 100,000 of the millions of codes that are timed, so fetching is included. */
    @State(Scope.Benchmark)
    public static class Client {
        CodePool codes;

        @Setup
        public void open(Issuing bench) {
            bench.site.pool(bench.server.url(), "bench", "refill", "--size", "50M");
            codes = CodePool.builder(new SpringDataConnector(bench.factory), "bench")
                    .maxWait(Duration.ofSeconds(10)).build();
            codes.pop();
        }

        @TearDown
        public void close() {
            codes.close();
        }
    }

    @Setup
    public void start() throws IOException {
        site = new Site(Files.createTempDirectory("codepool"));
        server = new RedisServer(site);
        site.refill(server.url(), "bench", JOB);
        factory = new LettuceConnectionFactory(server.host, server.port);
        factory.start();
        redis = new StringRedisTemplate(factory);
    }

    @TearDown
    public void stop() throws IOException {
        factory.destroy();
        site.close();
        FileSystemUtils.deleteRecursively(site.folder);
    }

    @Benchmark
    public String plainLpop() {
        return Objects.requireNonNull(redis.opsForList().leftPop(LIST));
    }

    /** The usual generator: draw a code, and try again if a set has it already. */
    @Benchmark
    public String saddAndRetry() {
        StringBuilder code = new StringBuilder();
        do {
            code.setLength(0);
            random.ints(8, 0, ALPHABET.length()).forEach(index -> code.append(ALPHABET.charAt(index)));
        } while (redis.opsForSet().add("issued", code.toString()) == 0);
        return code.toString();
    }

    @Benchmark
    public String reserve(Client client) {
        return client.codes.pop();
    }

    @Benchmark
    @Threads(50)
    public String reserveOnFiftyThreads(Client client) {
        return client.codes.pop();
    }
}
