package codepool.benchmarks;

import codepool.CodePool;
import codepool.CodePoolException;
import codepool.testing.Await;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * A service on the starter that makes 200 checkouts a second until its input ends. For each it prints
 * "checkout", the Unix millisecond of its end, the microseconds that it took, and its code or "-".
 */
@EnableAutoConfiguration
public class Checkouts {
    private static final long INTERVAL_MS = 5;

    public static void main(String[] settings) throws IOException, InterruptedException {
        try (ConfigurableApplicationContext app = SpringApplication.run(Checkouts.class, settings)) {
            CodePool codes = app.getBean(CodePool.class);
            Await.until("Redis", () -> codes.status().canIssue());
            // A slow checkout does not hold the next one back, as customers do not wait for each other.
            ExecutorService requests = Executors.newCachedThreadPool();
            ScheduledExecutorService arrivals = Executors.newSingleThreadScheduledExecutor();
            arrivals.scheduleAtFixedRate(
                    () -> requests.execute(() -> checkOut(codes)), 0, INTERVAL_MS, TimeUnit.MILLISECONDS);
            System.in.readAllBytes();
            for (ExecutorService executor : new ExecutorService[] {arrivals, requests}) {
                executor.shutdown();
                executor.awaitTermination(1, TimeUnit.MINUTES);
            }
        }
    }

    private static void checkOut(CodePool codes) {
        long start = System.nanoTime();
        String code;
        try {
            code = codes.pop();
        } catch (CodePoolException failed) {
            code = "-";
        }
        long micros = (System.nanoTime() - start) / 1000;
        System.out.println("checkout " + System.currentTimeMillis() + " " + micros + " " + code);
    }
}
