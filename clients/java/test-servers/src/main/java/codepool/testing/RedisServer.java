package codepool.testing;

import java.util.List;
import java.util.stream.Stream;

/** A private redis-server on loopback. */
public final class RedisServer {
    public static final String LOOPBACK = "127.0.0.1";

    public final String host;
    public final int port;
    private final Site site;
    private final String name;
    private final boolean isSentinel;
    private Process process;

    public RedisServer(Site site) {
        this(site, "");
    }

    public RedisServer(Site site, String settings) {
        this(site, LOOPBACK, Site.freePort(), settings);
    }

    public RedisServer(Site site, String host, int port, String settings) {
        this.site = site;
        this.host = host;
        this.port = port;
        name = host + "-" + port;
        isSentinel = settings.startsWith("sentinel");
        String storage = isSentinel ? "" : "save ''\nrepl-diskless-sync-delay 0\ndbfilename " + name + ".rdb";
        site.write(name + ".conf", "bind %s\nport %d\n%s\n%s\n".formatted(host, port, storage, settings));
        start();
    }

    /** After {@link #kill}, it loads whatever was last saved. */
    public void start() {
        String config = site.folder.resolve(name + ".conf").toString();
        process = isSentinel
                ? site.startServer(name + ".log", "+monitor", List.of("redis-server", config, "--sentinel"))
                : site.startServer(name + ".log", "Ready to accept connections", List.of("redis-server", config));
    }

    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Its connections stay open, and nothing answers on them. */
    public void freeze() {
        site.run(List.of("sh", "-c", "kill -STOP " + process.pid()));
    }

    public String address() {
        return host + ":" + port;
    }

    public String url() {
        return "redis://" + address();
    }

    /** Runs a command whose words are apart by spaces. */
    public String cli(String command) {
        Stream<String> client = Stream.of("redis-cli", "-h", host, "-p", "" + port);
        return site.run(Stream.concat(client, Stream.of(command.split(" "))).toList());
    }

    public List<String> list(String key) {
        return cli("LRANGE " + key + " 0 -1").lines().toList();
    }

    public void follow(RedisServer master) {
        cliOrRetry("REPLICAOF " + master.host + " " + master.port);
        awaitSync();
    }

    public void awaitSync() {
        Await.until("a replica to sync", () -> cliOrRetry("INFO replication").contains("master_link_status:up"));
    }

    public boolean isMaster() {
        return cliOrRetry("ROLE").startsWith("master");
    }

    /** For a command that may be repeated: Sentinel closes every connection as it changes a server's role. */
    private String cliOrRetry(String command) {
        try {
            return cli(command);
        } catch (AssertionError closed) {
            return cli(command);
        }
    }
}
