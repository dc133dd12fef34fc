package codepool.springdata;

import codepool.RedisConnector;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.context.Lifecycle;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisScriptingCommands;
import org.springframework.data.redis.connection.ReturnType;

/** Runs scripts through a factory of its own. It sends plain bytes, so no serializer has a say. */
record FactorySession(RedisConnectionFactory factory) implements RedisConnector.Session {
    @Override
    public List<Object> evalSha(String sha, List<String> keys, List<String> args) {
        return run(redis -> redis.evalSha(sha, ReturnType.MULTI, keys.size(), encode(keys, args)));
    }

    @Override
    public List<Object> eval(String script, List<String> keys, List<String> args) {
        return run(redis -> redis.eval(encode(script), ReturnType.MULTI, keys.size(), encode(keys, args)));
    }

    @Override
    public void close() {
        ((Lifecycle) factory).stop();
    }

    private List<Object> run(Function<RedisScriptingCommands, List<Object>> command) {
        try (RedisConnection connection = factory.getConnection()) {
            return command.apply(connection.scriptingCommands()).stream().map(FactorySession::decode).toList();
        }
    }

    private static byte[][] encode(List<String> keys, List<String> args) {
        return Stream.concat(keys.stream(), args.stream()).map(FactorySession::encode).toArray(byte[][]::new);
    }

    private static byte[] encode(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private static Object decode(Object value) {
        return value instanceof byte[] bytes ? new String(bytes, StandardCharsets.UTF_8) : value;
    }
}
