package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

@Timeout(180)
final class RedissonClusterTest {
    /** The undated pools of these jobs lie in three different shards. */
    private static final List<String> JOBS = List.of("red", "green", "pink");

    @TempDir
    Path folder;
    private final List<Server> nodes = new ArrayList<>();

    @AfterEach
    void stop() {
        nodes.forEach(Server::close);
    }

    @Test
    void popsGoStraightToTheMasterOfTheirKey() throws Exception {
        startThreeMastersAndThreeReplicas();
        Site site = new Site(folder, nodes.get(0));
        for (String job : JOBS) {
            site.refill(job, 10, "{ name = 'sale', pattern = 'SALE-####' }");
        }
        for (Server node : nodes) {
            node.cli("CONFIG", "RESETSTAT");
        }

        Config config = new Config();
        config.useClusterServers().addNodeAddress(nodes.get(0).url());
        RedissonClient redis = Redisson.create(config);
        Set<String> issued = new HashSet<>();
        try {
            for (String job : JOBS) {
                var codes = new RedissonCodePool(redis, job, site.zone, RedissonCodePool.Grain.ALL);
                for (int count = 0; count < 5; count++) {
                    issued.add(codes.pop());
                    issued.add(codes.popPlain());
                }
            }
        } finally {
            redis.shutdown(0, 5, TimeUnit.SECONDS);
        }
        assertEquals(30, issued.size());

        // Redisson follows redirects, so only the servers can tell that a pop went astray.
        for (Server node : nodes) {
            String errors = node.cli("INFO", "errorstats");
            assertFalse(errors.contains("MOVED") || errors.contains("READONLY"), errors);
            boolean ranScript = node.cli("INFO", "commandstats").contains("cmdstat_eval");
            assertEquals(node.cli("ROLE").startsWith("master"), ranScript);
        }
    }

    private void startThreeMastersAndThreeReplicas() throws Exception {
        List<String> create = new ArrayList<>(List.of("redis-cli", "--cluster", "create"));
        for (int count = 0; count < 6; count++) {
            // Frequent pings raise the replicas' offsets, without which clients are not told of them.
            Server node = new Server(folder, "--cluster-enabled", "yes", "--repl-ping-replica-period", "1",
                    "--repl-diskless-sync", "no");
            nodes.add(node);
            create.add(Server.HOST + ":" + node.port);
        }
        Server.run(create, "--cluster-replicas", "1", "--cluster-yes");
        // A master's first replica changes its replication id, which would make a loaded pool stale.
        for (Server node : nodes) {
            Server.await("the cluster", () -> node.cli("CLUSTER", "INFO").contains("cluster_state:ok")
                    && node.cli("INFO", "replication").matches("(?s).*(state=online|link_status:up).*"));
        }
    }
}
