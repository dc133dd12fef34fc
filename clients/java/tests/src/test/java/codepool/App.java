package codepool;

import codepool.testing.Site;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ConfigurableApplicationContext;

/** An application with the starter on its class path, and nothing of its own. */
@SpringBootConfiguration
@EnableAutoConfiguration
class App {
    static {
        // Tests start applications at once, and Spring's setting up of logging is not safe for that.
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    }

    /** Each setting is `name=value`. Those of Redis may leave out `spring.data.` */
    static ConfigurableApplicationContext start(List<String> settings, Class<?>... more) {
        Stream<String> named = settings.stream().map(line -> line.startsWith("redis.") ? "spring.data." + line : line);
        return new SpringApplicationBuilder(App.class).sources(more)
                // A later setting replaces this port, which stands in for the default one.
                .properties("spring.main.banner-mode=off", "spring.data.redis.port=" + Site.freePort(),
                        "spring.data.redis.host=127.0.0.1", "spring.data.redis.repositories.enabled=false")
                .properties(named.toArray(String[]::new))
                .registerShutdownHook(false)
                .run();
    }

    static List<String> pop(CodePool codes, int count) {
        return Stream.generate(codes::pop).limit(count).toList();
    }
}
