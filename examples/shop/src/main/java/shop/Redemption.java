package shop;

import codepool.CodePool;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Redeems an order by its code alone: once, at its own merchant, and with few wrong guesses. */
@Service
class Redemption {
    static final int MAX_WRONG_CODES_PER_HOUR = 10;

    private final CodePool codes;
    private final JdbcClient database;
    private final Clock clock;

    sealed interface Result {
    }

    record Redeemed(long orderId) implements Result {
    }

    enum Refusal implements Result { ALREADY_REDEEMED, NO_SUCH_ORDER, TOO_MANY_ATTEMPTS }

    Redemption(CodePool codes, JdbcClient database, Clock clock) {
        this.codes = codes;
        this.database = database;
        this.clock = clock;
    }

    /** Text that can't be a code throws InvalidCodeException. It is no guess, so it costs no attempt. */
    Result redeem(long merchantId, String typed) {
        String code = codes.parse(typed).text();
        long hour = Duration.ofMillis(clock.millis()).toHours();
        // The attempt is taken before looking, so that guesses sent at once can't pass the limit.
        if (!takeAttempt(merchantId, hour)) {
            return Refusal.TOO_MANY_ATTEMPTS;
        }
        Optional<Long> orderId = database.sql("SELECT id FROM orders WHERE code = ? AND merchant_id = ?")
                .params(code, merchantId).query(Long.class).optional();
        if (orderId.isEmpty()) {
            return Refusal.NO_SUCH_ORDER;
        }
        giveAttemptBack(merchantId, hour);
        int changed = database.sql("UPDATE orders SET redeemed_at = NOW() WHERE id = ? AND redeemed_at IS NULL")
                .param(orderId.get()).update();
        return changed == 1 ? new Redeemed(orderId.get()) : Refusal.ALREADY_REDEEMED;
    }

    private boolean takeAttempt(long merchantId, long hour) {
        database.sql("INSERT INTO redemption_attempts VALUES (?, ?, 0) ON DUPLICATE KEY UPDATE attempts = attempts")
                .params(merchantId, hour).update();
        return database.sql("""
                        UPDATE redemption_attempts SET attempts = attempts + 1
                        WHERE merchant_id = ? AND unix_hour = ? AND attempts < ?""")
                .params(merchantId, hour, MAX_WRONG_CODES_PER_HOUR).update() == 1;
    }

    private void giveAttemptBack(long merchantId, long hour) {
        database.sql("UPDATE redemption_attempts SET attempts = attempts - 1 WHERE merchant_id = ? AND unix_hour = ?")
                .params(merchantId, hour).update();
    }
}
