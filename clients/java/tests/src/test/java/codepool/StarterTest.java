package codepool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import codepool.boot.CodePools;
import codepool.testing.Await;
import codepool.testing.RedisServer;
import codepool.testing.Site;
import io.lettuce.core.ReadFrom;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.core.SessionCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** What an application gets from the dependency. */
class StarterTest extends OnSite {
    private static final String PATIENT = "codepool.max-wait=60s";

    /** As for ElastiCache with a reader endpoint. The replica comes first. */
    static class ReadsFromReplicas {
        @Bean
        LettuceConnectionFactory factory(Environment settings) {
            var nodes = new RedisStaticMasterReplicaConfiguration(
                    RedisServer.LOOPBACK, settings.getRequiredProperty("replica", Integer.class));
            nodes.addNode(RedisServer.LOOPBACK, settings.getRequiredProperty("master", Integer.class));
            return new LettuceConnectionFactory(
                    nodes, LettuceClientConfiguration.builder().readFrom(ReadFrom.REPLICA).build());
        }
    }

    /** By an expression, as the types differ between Boot 3 and 4. */
    private static String health(ApplicationContext app, String part) {
        return new SpelExpressionParser().parseExpression("health()." + part)
                .getValue(app.getBean("codePoolHealthIndicator")).toString();
    }

    @Test
    void theVerifyJobNeedsNoSettingsAndShowsItsHealthAndMeters() {
        RedisServer redis = new RedisServer(site);
        var app = start("redis.port=" + redis.port);
        CodePool codes = app.getBean(CodePool.class);
        MeterRegistry meters = app.getBean(MeterRegistry.class);
        assertEquals("DOWN", health(app, "status"), "it starts before any refill");

        site.refill(redis.url(), "verify", SIZE);
        withFloor(codes);
        assertEquals("{verify={reserve=100, redisAnswers=true}}", health(app, "details"));
        redis.kill();
        Await.until("a failed fetch", () -> meters.get("codepool.fetch.failures").functionCounter().count() > 0
                && meters.get("codepool.redis.answering").gauge().value() == 0);
        App.pop(codes, 40);
        assertEquals("UP", health(app, "status"));
        assertEquals(60, meters.get("codepool.reserve").tag("pool.job", "verify").gauge().value());

        App.pop(codes, 60);
        assertThrows(RedisUnreachableException.class, codes::pop);
        assertEquals("DOWN", health(app, "status"));
        assertEquals(1, meters.get("codepool.pop.failures").functionCounter().count());
        assertTrue(meters.get("codepool.fetches").functionCounter().count() > 1);
    }

    @Test
    void severalJobsGoByName() {
        RedisServer redis = new RedisServer(site);
        site.refill(redis.url(), "shop", SIZE);
        site.refill(redis.url(), "spring.sale", "size = 500\n[format]\nname = 'sale'\npattern = 'SALE-####?'");
        var app = start("redis.port=" + redis.port, PATIENT, "codepool.job=shop", "codepool.other-jobs=spring.sale",
                "codepool.reserves[spring.sale]=0");
        CodePools pools = app.getBean(CodePools.class);
        assertSame(pools.get("shop"), withFloor(app.getBean(CodePool.class)));
        assertTrue(pools.get("spring.sale").pop().startsWith("SALE-"));
        assertEquals("499", redis.cli("LLEN pool:spring.sale:all"));
        assertTrue(assertThrows(IllegalArgumentException.class, () -> pools.get("other"))
                .getMessage().contains("codepool.other-jobs"));
    }

    @Test
    void wrongSettingsStopTheStartAndSayWhy() {
        for (String[] each : new String[][] {
            {"codepool.job=a:b", "cannot be a job's name"},
            {"codepool.reserve=2h", "zero to an hour"},
            {"codepool.max-wait=0", "above zero"},
            {"codepool.reserves.coupon=5s", "codepool.other-jobs"},
            {"codepool.reserv=5s", "codepool.reserv"},
            {"codepool.order-ids.prefix=a{b}", "cannot be a prefix"},
        }) {
            Throwable cause = NestedExceptionUtils.getRootCause(assertThrows(Exception.class, () -> start(each[0])));
            assertTrue(cause.getMessage().contains(each[1]), cause.getMessage());
        }
    }

    @Test
    void aStoppedApplicationHoldsNoCodes() {
        RedisServer redis = new RedisServer(site);
        site.refill(redis.url(), "verify", SIZE);
        List<String> firstReserve = redis.list(site.key("verify", 0)).subList(0, FLOOR);
        var app = start("redis.port=" + redis.port, PATIENT);
        CodePool codes = withFloor(app.getBean(CodePool.class));
        app.stop();
        assertEquals(0, codes.status().reserve());
        app.start();
        assertTrue(Collections.disjoint(firstReserve, App.pop(codes, FLOOR)));
    }

    @Test
    void itWorksInsideTheApplicationsTransactionsAndWithReadsFromReplicas() {
        RedisServer master = new RedisServer(site);
        RedisServer replica = new RedisServer(site);
        replica.follow(master);
        site.refill(master.url(), "verify", "size = 10");
        List<String> loaded = master.list(site.key("verify", 0));
        var app = closeLater(App.start(List.of("master=" + master.port, "replica=" + replica.port, PATIENT,
                "codepool.reserve=0"), ReadsFromReplicas.class));
        CodePool codes = app.getBean(CodePool.class);
        StringRedisTemplate redis = app.getBean(StringRedisTemplate.class);

        List<String> issued = new ArrayList<>();
        redis.execute(new SessionCallback<Object>() {
            @Override
            public <K, V> Object execute(RedisOperations<K, V> session) {
                session.multi();
                redis.opsForValue().set("order", "1");
                issued.add(codes.pop());
                session.discard();
                return null;
            }
        });
        issued.add(codes.pop());
        assertEquals(loaded.subList(0, 2), issued);
        assertEquals("0", master.cli("EXISTS order"));
    }

    @ParameterizedTest
    @EnumSource(names = {"LETTUCE", "JEDIS"})
    void itUsesTheApplicationsTlsLoginAndDatabaseUnderTheLeastAcl(Driver driver) throws IOException {
        site.run(List.of("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
                "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem"));
        int tlsPort = Site.freePort();
        RedisServer redis = new RedisServer(site,
                "tls-port " + tlsPort + "\ntls-cert-file cert.pem\ntls-key-file key.pem\ntls-auth-clients no");
        site.refill(redis.url() + "/3", "verify", SIZE);
        String rule = Files.readString(Path.of("../../../docs/operations.md")).replace("\\\n", "").lines()
                .filter(line -> line.startsWith("ACL SETUSER pool-service")).findAny().orElseThrow();
        assertEquals("OK", redis.cli(rule.replaceAll(" +", " ") + " +ping"));

        CodePool codes = start("redis.port=" + tlsPort, "redis.client-type=" + driver, "redis.database=3",
                "redis.username=pool-service", "redis.password=PASSWORD", "redis.ssl.bundle=redis",
                "spring.ssl.bundle.pem.redis.truststore.certificate=file:" + site.folder.resolve("cert.pem"))
                .getBean(CodePool.class);
        assertEquals(8, withFloor(codes).pop().length());

        redis.cli("ACL SETUSER pool-service resetpass >other");
        redis.cli("CLIENT KILL USER pool-service");
        Await.until("the refusal", () -> codes.status().problem().orElse("").contains("WRONGPASS"));
        assertFalse(codes.status().toString().contains("PASSWORD"));
    }

    @Test
    void itsPropertiesHaveMetadataForIdes() throws IOException {
        String metadata = "";
        var files = App.class.getClassLoader().getResources("META-INF/spring-configuration-metadata.json");
        for (var file : Collections.list(files)) {
            try (var stream = file.openStream()) {
                metadata += new String(stream.readAllBytes(), StandardCharsets.UTF_8);
            }
        }
        for (String text : List.of("codepool.max-wait", "How long of recent demand", "codepool.order-ids.prefix")) {
            assertTrue(metadata.contains(text), text);
        }
    }
}
