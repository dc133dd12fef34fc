package codepool;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A Lua script. The build takes those that Rust also runs from its source, and they are joined alike. */
record Script(String body, String sha) {
    static final Script FETCH = of("local function guarded_pop(ARGV)\n" + read("client/pop.lua") + "end\n"
            + read("client/reserve/fetch.lua"));
    static final Script CONDEMN = of(read("redis/server.lua") + read("client/condemn.lua"));
    static final Script READ_JOB = of(read("read_job.lua"));
    static final Script COUNTER = of(read("redis/server.lua") + read("client/order_ids/counter.lua"));
    static final Script IS_CLUSTER =
            of(read("redis/server.lua") + "return {info('cluster', 'cluster_enabled') or '0'}");

    private static Script of(String body) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-1").digest(body.getBytes(StandardCharsets.UTF_8));
            return new Script(body, HexFormat.of().formatHex(digest));
        } catch (NoSuchAlgorithmException error) {
            throw new IllegalStateException("every Java has SHA-1", error);
        }
    }

    private static String read(String name) {
        try (InputStream file = Script.class.getResourceAsStream(name)) {
            return new String(file.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
