package codepool;

import static org.junit.jupiter.api.Assertions.assertEquals;

import codepool.testing.Await;
import codepool.testing.RedisServer;
import io.lettuce.core.resource.DefaultClientResources;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.Bean;

/** Each client library finds the new master by itself, and no code is repeated on the way. */
class FailoverTest extends OnSite {
    private static final Map<String, String> HOSTS = new TreeMap<>(Map.of("localhost", RedisServer.LOOPBACK));

    enum Fault { KILLED, FROZEN, DEMOTED }

    /** Netty's own resolver would ask a DNS server. */
    static class JavasResolver {
        @Bean(destroyMethod = "shutdown")
        DefaultClientResources resources() {
            return DefaultClientResources.builder().addressResolverGroup(DefaultAddressResolverGroup.INSTANCE).build();
        }
    }

    static Stream<Arguments> everyDriverAndFault() {
        return Stream.of(Driver.values())
                .flatMap(driver -> Stream.of(Fault.values()).map(fault -> Arguments.of(driver, fault)));
    }

    /** Redisson asks DNS servers itself, which these tests must not. */
    static Stream<Arguments> springDriversAndEveryFault() {
        return everyDriverAndFault().filter(pair -> pair.get()[0] != Driver.REDISSON);
    }

    /** Issues from the reserve during the fault, and then from the pool that replaces the stale one. */
    private void assertFollows(RedisConnector connector, RedisServer master, String url, Runnable fault) {
        site.refill(url, "shop", SIZE);
        Set<String> oldPool = Set.copyOf(master.list(site.key("shop", 0)));
        site.watch(url + "?timeout=1", "shop");
        CodePool codes = closeLater(CodePool.builder(connector, "shop").maxWait(Duration.ofSeconds(40)).build());
        withFloor(codes);

        fault.run();
        List<String> issued = new ArrayList<>(App.pop(codes, FLOOR));
        Await.until("a code of the new pool", () -> {
            issued.addAll(App.pop(codes, Math.max(codes.status().reserve(), 1)));
            return !oldPool.containsAll(issued);
        });
        assertDistinct(issued);
        assertEquals(0, codes.status().failedPops());
    }

    @ParameterizedTest
    @MethodSource("everyDriverAndFault")
    void onSentinel(Driver driver, Fault fault) {
        RedisServer master = new RedisServer(site);
        RedisServer replica = new RedisServer(site);
        replica.follow(master);
        String settings = "sentinel monitor main %s %d 2\nsentinel down-after-milliseconds main 2000\n"
                + "sentinel failover-timeout main 5000";
        List<RedisServer> sentinels = Stream.generate(
                () -> new RedisServer(site, settings.formatted(master.host, master.port))).limit(3).toList();
        Await.until("the sentinels to meet", () -> sentinels.stream().map(one -> one.cli("SENTINEL MASTER main"))
                .allMatch(view -> view.contains("num-slaves\n1") && view.contains("num-other-sentinels\n2")));
        String url = "redis+sentinel://" + sentinels.get(1).address() + "/main";

        assertFollows(driver.toSentinels(this, sentinels), master, url, () -> {
            // The first sentinel shares the master's host, and its fate.
            switch (fault) {
                case KILLED -> List.of(master, sentinels.get(0)).forEach(RedisServer::kill);
                case FROZEN -> List.of(master, sentinels.get(0)).forEach(RedisServer::freeze);
                default -> {
                    Await.until("the failover", () -> sentinels.get(1).cli("SENTINEL FAILOVER main").equals("OK"));
                    Await.until("the promotion", replica::isMaster);
                    master.follow(replica);
                }
            }
        });
    }

    @ParameterizedTest
    @MethodSource("everyDriverAndFault")
    void onCluster(Driver driver, Fault fault) {
        Cluster cluster = new Cluster(site, site.key("shop", 0));
        // The application knows only the node that is about to fail.
        assertFollows(driver.toCluster(this, cluster.master), cluster.master, cluster.bystander.url(), () -> {
            switch (fault) {
                case KILLED -> cluster.master.kill();
                case FROZEN -> cluster.master.freeze();
                default -> cluster.replica.cli("CLUSTER FAILOVER");
            }
            Await.until("the promotion", cluster.replica::isMaster);
        });
    }

    @ParameterizedTest
    @MethodSource("springDriversAndEveryFault")
    void behindAName(Driver driver, Fault fault) {
        RedisServer master = new RedisServer(site);
        RedisServer replica = new RedisServer(site, "127.0.0.2", master.port, "protected-mode no");
        replica.follow(master);
        String name = "redis-" + master.port + ".test";
        point(name, master);
        var app = closeLater(App.start(
                List.of("redis.host=" + name, "redis.port=" + master.port, "redis.client-type=" + driver),
                JavasResolver.class));

        assertFollows(app.getBean(RedisConnector.class), master, master.url(), () -> {
            replica.cli("REPLICAOF NO ONE");
            switch (fault) {
                case KILLED -> master.kill();
                case FROZEN -> master.freeze();
                default -> master.follow(replica);
            }
            point(name, replica);
            site.pool(replica.url(), "shop", "refill");
        });
    }

    /** The build has Java read its names from this file. */
    private static synchronized void point(String name, RedisServer server) {
        HOSTS.put(name, server.host);
        String lines = HOSTS.entrySet().stream()
                .map(entry -> entry.getValue() + " " + entry.getKey() + "\n").collect(Collectors.joining());
        try {
            Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
            Path draft = Files.writeString(hosts.resolveSibling("hosts.new"), lines);
            Files.move(draft, hosts, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException error) {
            throw new AssertionError(error);
        }
    }
}
