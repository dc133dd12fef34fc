package codepool.springdata;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import java.time.Duration;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Copies a factory of Lettuce. */
record LettuceDriver(LettuceConnectionFactory original) implements Driver {
    @Override
    public RedisConfiguration servers() {
        // No getter gives a fixed list of a master and its replicas. They would all say localhost.
        Object configuration = new DirectFieldAccessor(original).getPropertyValue("configuration");
        return configuration != null ? (RedisConfiguration) configuration : original.getStandaloneConfiguration();
    }

    @Override
    public RedisConnectionFactory startCopy(RedisConfiguration servers, Duration timeout) {
        LettuceClientConfiguration theirs = original.getClientConfiguration();
        var ours = LettuceClientConfiguration.builder()
                .commandTimeout(timeout)
                .shutdownQuietPeriod(Duration.ZERO)
                .clientOptions(options(theirs, timeout));
        theirs.getClientResources().ifPresent(ours::clientResources);
        if (original.isRunning()) {
            // Also those that it has made itself, or each session would start threads of its own.
            ours.clientResources(original.getRequiredNativeClient().getResources());
        }
        theirs.getClientName().ifPresent(ours::clientName);
        theirs.getRedisCredentialsProviderFactory().ifPresent(ours::redisCredentialsProviderFactory);
        if (theirs.isUseSsl()) {
            var tls = ours.useSsl().verifyPeer(theirs.getVerifyMode());
            if (theirs.isStartTls()) {
                tls.startTls();
            }
        }
        LettuceConnectionFactory copy = new LettuceConnectionFactory(servers, ours.build());
        copy.start();
        return copy;
    }

    private ClientOptions options(LettuceClientConfiguration theirs, Duration timeout) {
        ClientOptions options = theirs.getClientOptions().orElseGet(ClientOptions::create);
        if (original.isClusterAware() && !(options instanceof ClusterClientOptions)) {
            options = ClusterClientOptions.builder(options).build();
        }
        // A lost connection should fail the next command at once, and the session with it. But in a cluster,
        // Lettuce would also reject the commands for a node that it is only just connecting to.
        var whenDisconnected = original.isClusterAware()
                ? ClientOptions.DisconnectedBehavior.ACCEPT_COMMANDS
                : ClientOptions.DisconnectedBehavior.REJECT_COMMANDS;
        return options.mutate()
                .autoReconnect(false)
                .disconnectedBehavior(whenDisconnected)
                .timeoutOptions(TimeoutOptions.enabled(timeout))
                .socketOptions(options.getSocketOptions().mutate().connectTimeout(timeout).build())
                .build();
    }
}
