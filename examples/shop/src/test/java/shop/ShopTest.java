package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import codepool.CodePool;
import codepool.testing.Await;
import codepool.testing.RedisServer;
import codepool.testing.Site;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.json.JsonMapper;

/** The shop over HTTP, on a MariaDB and a Redis of its own. */
class ShopTest {
    private final HttpClient http = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private final int port = Site.freePort();
    private Site site;
    private RedisServer redis;
    private List<String> loaded;
    private ConfigurableApplicationContext shop;

    @BeforeEach
    void openSite(@TempDir Path folder) {
        site = new Site(folder);
    }

    private void open(String redisSettings, boolean acceptsWatched) {
        redis = new RedisServer(site, redisSettings);
        site.refill(redis.url(), "verify", "size = 20_000");
        loaded = redis.list(site.key("verify", 0));
        // Stopped, so that no test meets the end of an hour.
        Clock clock = Clock.fixed(Instant.now(), ZoneOffset.UTC);
        shop = new SpringApplicationBuilder(Shop.class)
                .initializers(context -> context.getBeanFactory().registerSingleton("stopped", clock))
                .run("--server.port=" + port, "--spring.datasource.url=" + startMariaDb(),
                        "--spring.data.redis.url=" + redis.url(), "--codepool.accept-watched=" + acceptsWatched);
        Await.until("the reserve", () -> shop.getBean(CodePool.class).status().reserve() == 100);
    }

    private String startMariaDb() {
        String data = "--datadir=" + site.folder.resolve("db");
        String user = "--user=" + System.getProperty("user.name");
        int databasePort = Site.freePort();
        site.run(List.of("mariadb-install-db", "--no-defaults", data, user, "--innodb-log-file-size=4M"));
        site.startServer("mariadb.log", "ready for connections", List.of("mariadbd", "--no-defaults", data, user,
                "--bind-address=127.0.0.1", "--port=" + databasePort, "--socket=db.sock", "--skip-grant-tables",
                "--skip-name-resolve", "--innodb-log-file-size=4M"));
        return "jdbc:mariadb://127.0.0.1:" + databasePort + "/shop?createDatabaseIfNotExist=true";
    }

    @AfterEach
    void close() {
        try {
            if (shop != null) {
                shop.close();
            }
        } finally {
            site.close();
        }
    }

    private CompletableFuture<HttpResponse<String>> post(String path, String code) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString("code=" + URLEncoder.encode(code, StandardCharsets.UTF_8)))
                .build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.ofString());
    }

    private String buy(int merchant) {
        HttpResponse<String> reply = post("/merchants/" + merchant + "/orders", "").join();
        assertEquals(200, reply.statusCode(), reply.body());
        return JsonMapper.shared().readTree(reply.body()).get("code").asString();
    }

    private HttpResponse<String> redeem(int merchant, String typed) {
        return post("/merchants/" + merchant + "/redemptions", typed).join();
    }

    /** How often each status was the answer. */
    private Map<Integer, Long> redeemAtOnce(int merchant, List<String> codes) {
        var replies = codes.stream().map(code -> post("/merchants/" + merchant + "/redemptions", code)).toList();
        return replies.stream()
                .collect(Collectors.groupingBy(reply -> reply.join().statusCode(), Collectors.counting()));
    }

    @Test
    void aCodeIsRedeemedOnceAtItsOwnMerchantAndGuessesAreLimited() {
        open("", false);
        String code = buy(1);
        assertEquals(404, redeem(2, code).statusCode());
        assertTrue(redeem(1, "K8OC28XP").body().contains("position 3"));
        String sloppy = " " + code.substring(0, 4).toLowerCase() + "－" + code.substring(4).replace('1', 'l');
        assertEquals("{\"orderId\":1}", redeem(1, sloppy).body());
        assertEquals(409, redeem(1, code).statusCode());
        String shared = buy(1);
        assertEquals(Map.of(200, 1L, 409, 7L), redeemAtOnce(1, Stream.generate(() -> shared).limit(8).toList()));

        String unredeemed = buy(1);
        assertEquals(Map.of(404, 10L, 429, 30L), redeemAtOnce(1, loaded.subList(1000, 1040)));
        assertEquals(429, redeem(1, unredeemed).statusCode(), "or the answer would tell a right guess");
        assertEquals(200, redeem(2, buy(2)).statusCode());
    }

    @Test
    void checkoutGoesOnWithoutRedis() {
        open("", false);
        redis.kill();
        List<String> sold = Stream.generate(() -> buy(1)).limit(100).toList();
        assertEquals(200, redeem(1, sold.get(0)).statusCode());
        assertEquals(503, post("/merchants/1/orders", "").join().statusCode());
        assertEquals(100, distinctCodes());
    }

    /** No watcher runs, so only the shop's report can have the pool replaced. */
    @Test
    void aRollbackOfAnUnguardedRedisLosesNoOrderAndStoresNoRepeat() {
        open("rename-command INFO ''", true);
        redis.cli("SAVE");
        Stream.generate(() -> buy(1)).limit(300).toList();
        redis.kill();
        redis.start();
        // The reserve now fetches codes that have been sold, or that it holds already.
        CompletableFuture<Void> refill = CompletableFuture.runAsync(() -> {
            String state = "pool:state:{" + site.key("verify", 0) + "}";
            Await.until("a report", () -> redis.cli("HGET " + state + " replid").contains("stale"));
            site.pool(redis.url(), "verify", "refill", "--if-low", "--date", "today");
        });
        int orders = 300;
        for (; orders < 600 || !refill.isDone(); orders++) {
            buy(1);
        }
        refill.join();
        assertNotEquals(loaded.get(loaded.size() - 1), redis.cli("LINDEX " + site.key("verify", 0) + " -1").trim());
        assertEquals(orders, distinctCodes());
    }

    private long distinctCodes() {
        return shop.getBean(JdbcClient.class).sql("SELECT COUNT(DISTINCT code) FROM orders").query(Long.class).single();
    }
}
