package codepool;

import static org.junit.jupiter.api.Assertions.assertEquals;

import codepool.testing.Await;
import codepool.testing.Site;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** Gives each test a site, and closes what it has opened. */
abstract class OnSite {
    /** A quiet service holds 100 of these. */
    static final String SIZE = "size = 20_000";
    static final int FLOOR = 100;

    Site site;
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    @BeforeEach
    void openSite(@TempDir Path folder) {
        site = closeLater(new Site(folder));
    }

    @AfterEach
    void closeAll() throws Exception {
        try {
            for (AutoCloseable each : opened) {
                each.close();
            }
        } finally {
            site.close();
        }
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    ConfigurableApplicationContext start(String... settings) {
        return closeLater(App.start(List.of(settings)));
    }

    static CodePool withFloor(CodePool codes) {
        Await.until("the reserve's floor", () -> codes.status().reserve() == FLOOR);
        return codes;
    }

    /** Waits for a whole fetch that begins after this call. */
    static void awaitFetch(CodePool codes) {
        CodePoolStatus before = codes.status();
        long answered = before.fetches() - before.failedFetches();
        Await.until("a fetch", () -> codes.status().fetches() - codes.status().failedFetches() >= answered + 2);
    }

    static void assertDistinct(Collection<String> codes) {
        assertEquals(codes.size(), Set.copyOf(codes).size(), "codes were repeated");
    }
}
