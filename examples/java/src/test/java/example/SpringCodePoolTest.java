package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.StringRedisTemplate;

final class SpringCodePoolTest extends CodePoolContract {
    private LettuceConnectionFactory connections;
    private StringRedisTemplate redis;

    @Test
    void theDefaultTemplateSeesAFullPoolAsEmpty() throws Exception {
        site.refill(10);
        RedisTemplate<Object, Object> template = new RedisTemplate<>();
        template.setConnectionFactory(connections);
        template.afterPropertiesSet();
        assertNull(template.opsForList().leftPop(codes.key()));
        assertEquals("10", server.cli("LLEN", codes.key()));
    }

    @Override
    void connect() {
        connections = new LettuceConnectionFactory(Server.HOST, server.port);
        connections.afterPropertiesSet();
        redis = new StringRedisTemplate(connections);
    }

    @Override
    void disconnect() {
        connections.destroy();
    }

    @Override
    void ping() {
        redis.hasKey("ping");
    }

    @Override
    Codes codes(String job, ZoneId zone, String grain) {
        var pool = new SpringCodePool(redis, job, zone, SpringCodePool.Grain.valueOf(grain));
        return new Codes(pool::keyAt, pool::pop, pool::popPlain);
    }

    @Override
    String script() {
        return SpringCodePool.POP_SCRIPT;
    }

    @Override
    String cleanCode(String typed) {
        return SpringCodePool.cleanCode(typed);
    }

    @Override
    int position(IllegalArgumentException fault) {
        return ((SpringCodePool.TypedCodeException) fault).position();
    }

    @Override
    Class<? extends RuntimeException> empty() {
        return SpringCodePool.EmptyPoolException.class;
    }

    @Override
    Class<? extends RuntimeException> stale() {
        return SpringCodePool.StalePoolException.class;
    }
}
