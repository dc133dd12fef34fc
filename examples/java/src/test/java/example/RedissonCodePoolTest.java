package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.time.ZoneId;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisException;
import org.redisson.config.Config;

final class RedissonCodePoolTest extends CodePoolContract {
    private RedissonClient redis;

    @Test
    void theDefaultCodecBurnsACodeThatItCannotRead() throws Exception {
        site.refill(10);
        assertThrows(RedisException.class, () -> redis.getQueue(codes.key()).poll());
        assertEquals("9", server.cli("LLEN", codes.key()));
    }

    @Override
    void connect() {
        Config config = new Config();
        config.useSingleServer().setAddress(server.url());
        redis = Redisson.create(config);
    }

    @Override
    void disconnect() {
        redis.shutdown(0, 5, TimeUnit.SECONDS);
    }

    @Override
    void ping() {
        redis.getKeys().count();
    }

    @Override
    Codes codes(String job, ZoneId zone, String grain) {
        var pool = new RedissonCodePool(redis, job, zone, RedissonCodePool.Grain.valueOf(grain));
        return new Codes(pool::keyAt, pool::pop, pool::popPlain);
    }

    @Override
    String script() {
        return RedissonCodePool.POP_SCRIPT;
    }

    @Override
    String cleanCode(String typed) {
        return RedissonCodePool.cleanCode(typed);
    }

    @Override
    int position(IllegalArgumentException fault) {
        return ((RedissonCodePool.TypedCodeException) fault).position();
    }

    @Override
    Class<? extends RuntimeException> empty() {
        return RedissonCodePool.EmptyPoolException.class;
    }

    @Override
    Class<? extends RuntimeException> stale() {
        return RedissonCodePool.StalePoolException.class;
    }
}
