package codepool;

import codepool.redisson.RedissonConnector;
import codepool.testing.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** The client libraries, each set up as an application would, with its defaults. */
enum Driver {
    LETTUCE, JEDIS, REDISSON;

    RedisConnector toServer(OnSite test, RedisServer server) {
        Config config = new Config();
        config.useSingleServer().setAddress(server.url());
        return connector(test, config, "redis.port=" + server.port);
    }

    RedisConnector toSentinels(OnSite test, List<RedisServer> sentinels) {
        Config config = new Config();
        config.useSentinelServers().setMasterName("main").setCheckSentinelsList(false)
                .addSentinelAddress(sentinels.stream().map(RedisServer::url).toArray(String[]::new));
        String nodes = String.join(",", sentinels.stream().map(RedisServer::address).toList());
        return connector(test, config, "redis.sentinel.master=main", "redis.sentinel.nodes=" + nodes);
    }

    RedisConnector toCluster(OnSite test, RedisServer seed) {
        Config config = new Config();
        config.useClusterServers().addNodeAddress(seed.url());
        return connector(test, config, "redis.cluster.nodes=" + seed.address());
    }

    /** The application's own pool is of a job that nothing fills, so that it takes no codes. */
    private RedisConnector connector(OnSite test, Config config, String... settings) {
        if (this == REDISSON) {
            RedissonClient redisson = Redisson.create(config.setNettyThreads(2));
            test.closeLater((AutoCloseable) redisson::shutdown);
            return new RedissonConnector(redisson);
        }
        Stream<String> all = Stream.concat(Stream.of(settings), Stream.of("redis.client-type=" + this));
        return test.start(all.toArray(String[]::new)).getBean(RedisConnector.class);
    }
}
