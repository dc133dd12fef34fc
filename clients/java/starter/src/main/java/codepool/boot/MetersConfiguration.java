package codepool.boot;

import codepool.CodePool;
import codepool.CodePoolStatus;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.ToDoubleFunction;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Each job's meters. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
class MetersConfiguration {
    /** Prometheus keeps the label "job" for itself. */
    private static final String JOB_TAG = "pool.job";

    @Bean
    MeterBinder codePoolMeters(CodePools pools) {
        return registry -> pools.all().forEach(pool -> new Meters(registry, pool).register());
    }

    private record Meters(MeterRegistry registry, CodePool pool) {
        void register() {
            gauge("codepool.reserve", "Codes that can be issued without Redis", CodePoolStatus::reserve);
            gauge("codepool.redis.answering", "1 while Redis answers", status -> status.redisAnswers() ? 1 : 0);
            counter("codepool.fetches", "Round trips for codes", CodePoolStatus::fetches);
            counter("codepool.fetch.failures", "Fetches with no proper answer", CodePoolStatus::failedFetches);
            counter("codepool.pop.failures", "Calls that got no code", CodePoolStatus::failedPops);
        }

        private void gauge(String name, String description, ToDoubleFunction<CodePoolStatus> value) {
            Gauge.builder(name, pool, source -> value.applyAsDouble(source.status()))
                    .description(description).tag(JOB_TAG, pool.job()).register(registry);
        }

        private void counter(String name, String description, ToDoubleFunction<CodePoolStatus> value) {
            FunctionCounter.builder(name, pool, source -> value.applyAsDouble(source.status()))
                    .description(description).tag(JOB_TAG, pool.job()).register(registry);
        }
    }
}
