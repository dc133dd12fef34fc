package example;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;

/** A private archive, and the binary in POOL_BIN to fill a server from it. */
final class Site {
    /** It is about noon there, so no test straddles midnight. */
    final ZoneId zone = ZoneId.of("Etc/GMT%+d".formatted(LocalTime.now(ZoneOffset.UTC).getHour() - 12));
    private final Path folder;
    private final List<String> program;

    Site(Path folder, Server server) throws Exception {
        String binary = Objects.requireNonNull(System.getenv("POOL_BIN"), "set POOL_BIN to the pool binary");
        this.folder = folder;
        program = List.of(binary, "--redis", server.url(), "--archive", folder.resolve("archive").toString());
        pool("init", "--job", "verify");
    }

    String pool(String... args) throws Exception {
        return Server.run(program, args);
    }

    void refill(int size) throws Exception {
        refill("shop", size, "'verify'");
    }

    void refill(String job, int size, String formatToml) throws Exception {
        Path file = folder.resolve(job + ".toml");
        Files.writeString(file, "format = %s\ntimezone = '%s'\nahead = 0\n".formatted(formatToml, zone));
        pool("refill", "--job", file.toString(), "--size", "" + size);
    }
}
