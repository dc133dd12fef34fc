package example;

import java.text.Normalizer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisException;
import org.redisson.client.codec.StringCodec;

/** Issues codes with Redisson. Copy this file into your service. Threads may share one. */
public final class RedissonCodePool {
    /** The output of {@code pool pop --script}, unchanged. */
    static final String POP_SCRIPT = """
            -- The guarded pop: LPOP, unless Redis may have gone back in time since the list was loaded.
            -- KEYS: the list, its state. ARGV: optionally, how many codes.
            local list, state = KEYS[1], KEYS[2]
            local info = redis.pcall('INFO', 'replication')
            local replid = type(info) == 'string' and string.match(info, 'master_replid:(%x+)')
            if replid and string.find(info, 'role:slave', 1, true) then
              return redis.error_reply('READONLY this server is a replica')
            end
            local identity = redis.call('HGET', state, 'identity')
            if replid and identity == replid then
              return redis.call('LPOP', list, unpack(ARGV))
            end
            if not replid or not string.find(replid, '[^0]') then
              return redis.error_reply('STALE no replication id is visible: allow INFO, or use a plain LPOP')
            end
            local current = replid
            if identity then
              -- A Cluster node can restart and keep its replication id, so there the run id counts too.
              current = replid .. ':' .. (string.match(redis.call('INFO', 'server'), 'run_id:(%x+)') or '')
            else
              -- An earlier release opened the pool, or none did.
              identity = redis.call('HGET', state, 'replid')
            end
            if identity == current then
              return redis.call('LPOP', list, unpack(ARGV))
            end
            if not identity and redis.call('EXISTS', list) == 0 then
              return false
            end
            return redis.error_reply('STALE Redis may have rolled back: the next refill replaces this pool')
            """;

    private static final String ALPHABET = "123456789ABCDEFGHJKMNPQRSTUVWXYZ";
    private static final int LENGTH = 8;
    private static final Pattern SEPARATORS = Pattern.compile(
            "[\\p{IsWhite_Space}\\p{Cc}\\-\\u2010-\\u2015\\u2212\\u30FC" // spaces, controls and dashes
            + "\\xAD\\u200B-\\u200F\\u202A-\\u202E\\u2060-\\u2069\\uFE00-\\uFE0F\\uFEFF]"); // invisible

    private final RedissonClient redis;
    private final String job;
    private final DateTimeFormatter period;

    /** How often a job starts a new pool. */
    public enum Grain { DAY, HOUR, ALL }

    /** The job's name and zone must be those of the job file. */
    public RedissonCodePool(RedissonClient redis, String job, ZoneId zone, Grain grain) {
        String pattern = switch (grain) {
            case DAY -> "uuuu-MM-dd";
            case HOUR -> "uuuu-MM-dd'T'HH";
            case ALL -> "'all'";
        };
        this.redis = redis;
        this.job = job;
        this.period = DateTimeFormatter.ofPattern(pattern, Locale.ROOT).withZone(zone);
    }

    /** The key of the list that codes are issued from at an instant. */
    public String keyAt(Instant instant) {
        return "pool:" + job + ":" + period.format(instant);
    }

    /** Issues a code with the guarded pop. If its order fails, drop the code. */
    public String pop() {
        String key = keyAt(Instant.now());
        try {
            // The first argument picks the cluster's shard, and READ_WRITE picks its master.
            // Redisson deals with NOSCRIPT itself.
            return issued(key, redis.getScript(StringCodec.INSTANCE).eval(
                    key, RScript.Mode.READ_WRITE, POP_SCRIPT, RScript.ReturnType.VALUE,
                    List.of(key, "pool:state:{" + key + "}")));
        } catch (RedisException error) {
            // Match only the start: a wrapper's message may quote the script, STALE and all.
            for (Throwable cause = error; cause != null; cause = cause.getCause()) {
                if (String.valueOf(cause.getMessage()).startsWith("STALE")) {
                    throw new StalePoolException(key, error);
                }
            }
            throw error;
        }
    }

    /** Issues a code with a plain LPOP, which repeats codes after Redis rolls back. */
    public String popPlain() {
        String key = keyAt(Instant.now());
        return issued(key, redis.<String>getQueue(key, StringCodec.INSTANCE).poll());
    }

    private static String issued(String key, String reply) {
        if (reply == null) {
            throw new EmptyPoolException(key);
        }
        return reply;
    }

    /** Turns what a person typed into a code of the verify format, to compare with the order's. */
    public static String cleanCode(String typed) {
        String normal = Normalizer.normalize(typed, Normalizer.Form.NFKC);
        int[] code = SEPARATORS.matcher(normal).replaceAll("").codePoints()
                // ASCII only: upper-casing turns some other letters into valid ones.
                .map(c -> c >= 'a' && c <= 'z' ? Character.toUpperCase(c) : c)
                .map(c -> c == 'I' || c == 'L' ? '1' : c)
                .toArray();
        if (code.length != LENGTH) {
            throw new TypedCodeException(0);
        }
        for (int index = 0; index < LENGTH; index++) {
            if (ALPHABET.indexOf(code[index]) < 0) {
                throw new TypedCodeException(index + 1);
            }
        }
        return new String(code, 0, LENGTH);
    }

    /** The pool ran out, or was never loaded under this key. */
    public static final class EmptyPoolException extends RuntimeException {
        private static final long serialVersionUID = 1;

        EmptyPoolException(String key) {
            super(key + " is empty");
        }
    }

    /** Redis may have rolled back. Try again after a refill; never fall back to a plain pop. */
    public static final class StalePoolException extends RuntimeException {
        private static final long serialVersionUID = 1;

        StalePoolException(String key, Throwable cause) {
            super(key + " is stale", cause);
        }
    }

    /** The text is not a code. */
    public static final class TypedCodeException extends IllegalArgumentException {
        private static final long serialVersionUID = 1;
        private final int position;

        TypedCodeException(int position) {
            super(position > 0 ? "position " + position + " is wrong" : "the length is wrong");
            this.position = position;
        }

        /** The wrong character, counting from 1 and skipping spaces and dashes; 0 for a wrong length. */
        public int position() {
            return position;
        }
    }
}
