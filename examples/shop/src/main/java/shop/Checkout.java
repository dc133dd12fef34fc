package shop;

import codepool.CodePool;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.jdbc.support.KeyHolder;
import org.springframework.stereotype.Service;

/** Stores an order with its code. */
@Service
class Checkout {
    private static final Logger LOG = LoggerFactory.getLogger(Checkout.class);
    /** Reports within two seconds of a replacement count as one, so this is well above that. */
    private static final Duration MAX_TIME_FOR_REPEATS = Duration.ofSeconds(6);

    private final CodePool codes;
    private final JdbcClient database;

    record Order(long id, String code) {
    }

    Checkout(CodePool codes, JdbcClient database) {
        this.codes = codes;
        this.database = database;
    }

    /** If this fails, its code is dropped. It is never kept for another order, as this one may be saved. */
    Order placeOrder(long merchantId) {
        long start = System.nanoTime();
        while (true) {
            String code = codes.pop();
            try {
                return insert(merchantId, code);
            } catch (DuplicateKeyException repeat) {
                // The database's message has the code in it, so it stays out of the log.
                LOG.error("The unique index refused a code, so its pool is being replaced. Run `pool check`.");
                codes.reportRepeat(code);
                if (System.nanoTime() - start > MAX_TIME_FOR_REPEATS.toNanos()) {
                    throw new IllegalStateException("the pool keeps giving codes that orders already have");
                }
            }
        }
    }

    private Order insert(long merchantId, String code) {
        KeyHolder id = new GeneratedKeyHolder();
        database.sql("INSERT INTO orders (merchant_id, code) VALUES (?, ?)").params(merchantId, code).update(id);
        return new Order(id.getKey().longValue(), code);
    }
}
