package codepool.springdata;

import java.time.Duration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** What differs between Lettuce and Jedis. An application may have only one of them on its class path. */
interface Driver {
    /** The servers and the login of the application's factory. */
    RedisConfiguration servers();

    /** A factory like the application's, that reads only from masters and has our timeout. */
    RedisConnectionFactory startCopy(RedisConfiguration servers, Duration timeout);
}
