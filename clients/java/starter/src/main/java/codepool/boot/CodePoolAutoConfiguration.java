package codepool.boot;

import codepool.CodePool;
import codepool.OrderIds;
import codepool.RedisConnector;
import codepool.redisson.RedissonConnector;
import codepool.springdata.SpringDataConnector;
import org.redisson.api.RedissonClient;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Gives the application a {@link CodePool} on its own Redis, with a health indicator and meters. */
@AutoConfiguration
@EnableConfigurationProperties(CodePoolProperties.class)
@Import({HealthConfiguration.Boot3.class, HealthConfiguration.Boot4.class, MetersConfiguration.class})
public class CodePoolAutoConfiguration {
    @Bean
    @ConditionalOnMissingBean
    RedisConnector codePoolConnector(RedisConnectionFactory factory, BeanFactory beans) {
        // Redisson's starter replaces the factory with one of its own.
        boolean isRedisson = factory.getClass().getName().startsWith("org.redisson.");
        return isRedisson ? OnRedisson.connector(beans) : new SpringDataConnector(factory);
    }

    @Bean
    CodePools codePools(RedisConnector connector, CodePoolProperties settings) {
        return new CodePools(connector, settings);
    }

    @Bean
    @ConditionalOnMissingBean
    CodePool codePool(CodePools pools, CodePoolProperties settings) {
        return pools.get(settings.job());
    }

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnProperty("codepool.order-ids.prefix")
    OrderIds orderIds(RedisConnector connector, CodePoolProperties settings) {
        return settings.orderIds().start(connector);
    }

    /** A class of its own, so that only applications that have Redisson load it. */
    private static final class OnRedisson {
        static RedisConnector connector(BeanFactory beans) {
            return new RedissonConnector(beans.getBean(RedissonClient.class));
        }
    }
}
