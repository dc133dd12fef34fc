package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;

/** A private redis-server on a free loopback port. */
final class Server implements AutoCloseable {
    static final String HOST = "127.0.0.1";

    final int port = freePort();
    private final Path folder;
    private final List<String> command = new ArrayList<>();
    private Process process;

    Server(Path parent, String... flags) throws Exception {
        folder = Files.createTempDirectory(parent, "redis");
        command.addAll(List.of("redis-server", "--bind", HOST, "--port", "" + port, "--save", ""));
        command.addAll(List.of(flags));
        start();
    }

    /** A cluster node also listens 10,000 above its port, so both must be free. */
    private static int freePort() throws IOException {
        InetAddress host = InetAddress.getByName(HOST);
        for (int tries = 1; ; tries++) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 20_000);
            try (ServerSocket probe = new ServerSocket(port, 1, host)) {
                new ServerSocket(port + 10_000, 1, host).close();
                return probe.getLocalPort();
            } catch (BindException taken) {
                if (tries == 100) {
                    throw taken;
                }
            }
        }
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        Instant deadline = Instant.now().plus(Duration.ofSeconds(60));
        while (!condition.call()) {
            assertTrue(Instant.now().isBefore(deadline), "timed out waiting for " + what);
            Thread.sleep(20);
        }
    }

    /** Runs a program that must succeed, and returns its output. */
    static String run(List<String> program, String... args) throws Exception {
        List<String> line = new ArrayList<>(program);
        line.addAll(List.of(args));
        Process child = new ProcessBuilder(line).redirectErrorStream(true).start();
        String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(0, child.waitFor(), output);
        return output;
    }

    String url() {
        return "redis://" + HOST + ":" + port;
    }

    String cli(String... args) throws Exception {
        return run(List.of("redis-cli", "-h", HOST, "-p", "" + port), args).strip();
    }

    void crashAndRestart() throws Exception {
        close();
        start();
    }

    private void start() throws Exception {
        Path log = folder.resolve("redis.log");
        process = new ProcessBuilder(command).directory(folder.toFile())
                .redirectErrorStream(true).redirectOutput(log.toFile()).start();
        await("redis-server", () -> {
            assertTrue(process.isAlive(), Files.readString(log));
            return Files.readString(log).contains("Ready to accept connections");
        });
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
