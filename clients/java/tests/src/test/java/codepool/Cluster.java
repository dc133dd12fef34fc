package codepool;

import codepool.testing.Await;
import codepool.testing.RedisServer;
import codepool.testing.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Three masters, so that two can vote, and a replica of the one that has a given key. */
final class Cluster {
    final RedisServer master;
    final RedisServer replica;
    final RedisServer bystander;

    Cluster(Site site, String key) {
        List<RedisServer> masters = Stream.generate(() -> node(site)).limit(3).toList();
        List<String> create = new ArrayList<>(List.of("redis-cli", "--cluster", "create"));
        masters.forEach(node -> create.add(node.address()));
        create.add("--cluster-yes");
        site.run(create);
        masters.forEach(Cluster::awaitHealth);
        master = masters.stream().filter(node -> node.cli("EXISTS " + key).equals("0")).findAny().orElseThrow();
        bystander = masters.stream().filter(node -> node != master).findAny().orElseThrow();

        replica = node(site);
        masters.forEach(node -> replica.cli("CLUSTER MEET " + node.host + " " + node.port));
        String id = master.cli("CLUSTER MYID");
        Await.until("nodes to meet", () -> replica.cli("CLUSTER REPLICATE " + id).equals("OK"));
        replica.awaitSync();
        awaitHealth(replica);
        Await.until("all to know the replica",
                () -> masters.stream().allMatch(node -> node.cli("CLUSTER NODES").contains("slave " + id)));
    }

    private static RedisServer node(Site site) {
        int port = Site.freePort();
        return new RedisServer(site, RedisServer.LOOPBACK, port,
                "cluster-enabled yes\ncluster-node-timeout 2000\ncluster-config-file nodes-" + port);
    }

    private static void awaitHealth(RedisServer node) {
        Await.until("the cluster to form", () -> node.cli("CLUSTER INFO").contains("cluster_state:ok"));
    }
}
