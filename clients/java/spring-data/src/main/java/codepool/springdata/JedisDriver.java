package codepool.springdata;

import java.time.Duration;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;

/** Copies a factory of Jedis. */
record JedisDriver(JedisConnectionFactory original) implements Driver {
    @Override
    public RedisConfiguration servers() {
        if (original.isRedisClusterAware()) {
            return original.getClusterConfiguration();
        }
        return original.isRedisSentinelAware()
                ? original.getSentinelConfiguration()
                : original.getStandaloneConfiguration();
    }

    @Override
    public RedisConnectionFactory startCopy(RedisConfiguration servers, Duration timeout) {
        JedisClientConfiguration client = clientConfiguration(timeout);
        JedisConnectionFactory copy;
        if (servers instanceof RedisClusterConfiguration cluster) {
            copy = new JedisConnectionFactory(cluster, client);
        } else if (servers instanceof RedisSentinelConfiguration sentinels) {
            copy = new JedisConnectionFactory(sentinels, client);
        } else {
            copy = new JedisConnectionFactory((RedisStandaloneConfiguration) servers, client);
        }
        copy.afterPropertiesSet();
        copy.start();
        return copy;
    }

    private JedisClientConfiguration clientConfiguration(Duration timeout) {
        JedisClientConfiguration theirs = original.getClientConfiguration();
        var ours = JedisClientConfiguration.builder().connectTimeout(timeout).readTimeout(timeout);
        // Without a pool, each command would open a connection.
        ours.usePooling();
        theirs.getClientName().ifPresent(ours::clientName);
        theirs.getCustomizer().ifPresent(ours::customize);
        if (theirs.isUseSsl()) {
            var tls = ours.useSsl();
            theirs.getSslSocketFactory().ifPresent(tls::sslSocketFactory);
            theirs.getSslParameters().ifPresent(tls::sslParameters);
            theirs.getHostnameVerifier().ifPresent(tls::hostnameVerifier);
        }
        return ours.build();
    }
}
