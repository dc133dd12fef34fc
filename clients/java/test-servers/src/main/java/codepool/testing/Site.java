package codepool.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A scratch folder with an archive, and the processes started in it, which end when it is closed. */
public final class Site implements AutoCloseable {
    /** Below the ports that the system hands out, as is a cluster's bus 10,000 above. */
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(10_000);
    private static final int LAST_PORT = 12_000;

    /** It is about noon there, so that no test meets midnight. */
    public final ZoneId zone = ZoneId.of("Etc/GMT%+d".formatted(LocalTime.now(ZoneOffset.UTC).getHour() - 12));
    public final Path folder;
    private final List<Process> processes = new ArrayList<>();

    public Site(Path folder) {
        this.folder = folder;
    }

    public static int freePort() {
        for (int port = NEXT_PORT.getAndIncrement(); port < LAST_PORT; port = NEXT_PORT.getAndIncrement()) {
            if (isFree(port) && isFree(port + 10_000)) {
                return port;
            }
        }
        throw new AssertionError("no port is free");
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.isBound();
        } catch (BindException taken) {
            return false;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** The key of a daily job's list. */
    public String key(String job, int daysFromToday) {
        return "pool:" + job + ":" + LocalDate.now(zone).plusDays(daysFromToday);
    }

    /** Writes a job file, and fills the job's current pool. */
    public void refill(String url, String job, String settings) {
        write(job + ".toml", "timezone = '%s'\nahead = 0\n%s\n".formatted(zone, settings));
        pool(url, job, "init");
        pool(url, job, "refill");
    }

    public String pool(String url, String job, String... args) {
        return run(poolCommand(url, job, args));
    }

    public void watch(String url, String job) {
        start("watcher.log", poolCommand(url, job, "refill", "--watch"));
    }

    private List<String> poolCommand(String url, String job, String... args) {
        String binary = Objects.requireNonNull(System.getenv("POOL_BIN"), "set POOL_BIN to the pool binary");
        Stream<String> places = Stream.of(binary, "--redis", url, "--archive", "archive", "--job", job + ".toml");
        return Stream.concat(places, Stream.of(args)).toList();
    }

    /** Runs a program that must succeed, and returns its output. */
    public String run(List<String> command) {
        Process child = launch(new ProcessBuilder(command));
        try (var stream = child.getInputStream()) {
            String output = new String(stream.readAllBytes(), StandardCharsets.UTF_8);
            if (child.onExit().join().exitValue() != 0) {
                throw new AssertionError(command + " failed: " + output);
            }
            return output.strip();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** Starts a program whose output goes to a file. */
    public Process start(String log, List<String> command) {
        Process child = launch(new ProcessBuilder(command).redirectOutput(folder.resolve(log).toFile()));
        processes.add(child);
        return child;
    }

    /** Starts a server, and waits for a line in its log. A taken port might answer for someone else. */
    public Process startServer(String log, String readyLine, List<String> command) {
        Process server = start(log, command);
        Await.until(command.get(0), () -> {
            if (!server.isAlive()) {
                throw new AssertionError(command + " stopped: " + read(log));
            }
            return read(log).contains(readyLine);
        });
        return server;
    }

    private Process launch(ProcessBuilder builder) {
        try {
            return builder.directory(folder.toFile()).redirectErrorStream(true).start();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public String read(String name) {
        try {
            return Files.readString(folder.resolve(name));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public void write(String name, String text) {
        try {
            Files.writeString(folder.resolve(name), text);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    @Override
    public void close() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }
}
