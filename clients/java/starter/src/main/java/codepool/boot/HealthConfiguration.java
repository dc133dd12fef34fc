package codepool.boot;

import codepool.CodePool;
import codepool.CodePoolStatus;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * The health indicator. It is up while every job can issue, even if only from its reserve.
 * Boot 4 moved the types to another package, so it is declared once for each.
 */
final class HealthConfiguration {
    private static final String SWITCH = "management.health.codepool.enabled";

    private HealthConfiguration() {
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    @ConditionalOnProperty(name = SWITCH, matchIfMissing = true)
    static class Boot3 {
        @Bean
        org.springframework.boot.actuate.health.HealthIndicator codePoolHealthIndicator(CodePools pools) {
            return () -> org.springframework.boot.actuate.health.Health
                    .status(status(pools)).withDetails(details(pools)).build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    @ConditionalOnProperty(name = SWITCH, matchIfMissing = true)
    static class Boot4 {
        @Bean
        org.springframework.boot.health.contributor.HealthIndicator codePoolHealthIndicator(CodePools pools) {
            return () -> org.springframework.boot.health.contributor.Health
                    .status(status(pools)).withDetails(details(pools)).build();
        }
    }

    static String status(CodePools pools) {
        return pools.all().stream().allMatch(pool -> pool.status().canIssue()) ? "UP" : "DOWN";
    }

    static Map<String, Object> details(CodePools pools) {
        Map<String, Object> byJob = new LinkedHashMap<>();
        for (CodePool pool : pools.all()) {
            CodePoolStatus status = pool.status();
            Map<String, Object> details = new LinkedHashMap<>();
            details.put("reserve", status.reserve());
            details.put("redisAnswers", status.redisAnswers());
            status.problem().ifPresent(problem -> details.put("problem", problem));
            byJob.put(pool.job(), details);
        }
        return byJob;
    }
}
