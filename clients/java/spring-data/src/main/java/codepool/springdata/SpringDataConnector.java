package codepool.springdata;

import codepool.RedisConnector;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.StreamSupport;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Reaches Redis with the settings of the application's connection factory, on Lettuce or Jedis.
 *
 * <p>Each session is a private copy of that factory. The application's own connections will not do: they
 * may send scripts to a replica, and Lettuce stays with a frozen master for as long as its socket is open.
 */
public final class SpringDataConnector implements RedisConnector {
    private final Driver driver;
    private final AtomicInteger attempts = new AtomicInteger();
    /** A cluster's nodes when last seen, in case those in the settings are the ones that have failed. */
    private volatile List<RedisNode> clusterNodes = List.of();

    public SpringDataConnector(RedisConnectionFactory factory) {
        if (factory instanceof LettuceConnectionFactory lettuce) {
            driver = new LettuceDriver(lettuce);
        } else if (factory instanceof JedisConnectionFactory jedis) {
            driver = new JedisDriver(jedis);
        } else {
            throw new IllegalArgumentException(factory.getClass().getName()
                    + " is neither Lettuce's nor Jedis's factory. Declare a RedisConnector of your own.");
        }
    }

    @Override
    public Session connect(Duration timeout) {
        RedisConfiguration servers = serversToTry();
        RedisConnectionFactory copy = driver.startCopy(servers, timeout);
        Session session = new FactorySession(copy);
        try {
            if (servers instanceof RedisClusterConfiguration) {
                rememberNodes(copy);
            }
            return session;
        } catch (RuntimeException error) {
            session.close();
            throw error;
        }
    }

    private RedisConfiguration serversToTry() {
        RedisConfiguration servers = driver.servers();
        if (servers instanceof RedisClusterConfiguration cluster) {
            RedisClusterConfiguration widened = withLogin(cluster, new RedisClusterConfiguration());
            cluster.getClusterNodes().forEach(widened::addClusterNode);
            clusterNodes.forEach(widened::addClusterNode);
            return widened;
        } else if (servers instanceof RedisStaticMasterReplicaConfiguration group) {
            // Any of them may be the master. A replica refuses the pop, and then the next is tried.
            List<RedisStandaloneConfiguration> nodes = group.getNodes();
            RedisStandaloneConfiguration node = nodes.get(Math.floorMod(attempts.getAndIncrement(), nodes.size()));
            RedisStandaloneConfiguration one = new RedisStandaloneConfiguration(node.getHostName(), node.getPort());
            one.setDatabase(group.getDatabase());
            return withLogin(group, one);
        }
        return servers;
    }

    private void rememberNodes(RedisConnectionFactory factory) {
        try (var connection = factory.getClusterConnection()) {
            clusterNodes = StreamSupport.stream(connection.clusterGetNodes().spliterator(), false)
                    .filter(RedisNode::hasValidHost)
                    .map(node -> new RedisNode(node.getHost(), node.getPort()))
                    .toList();
        }
    }

    private static <T extends RedisConfiguration.WithAuthentication> T withLogin(
            RedisConfiguration.WithAuthentication from, T to) {
        to.setUsername(from.getUsername());
        to.setPassword(from.getPassword());
        return to;
    }
}
