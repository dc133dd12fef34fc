package codepool;

/** Redis did not answer, or answered with an error. Trying again may help. */
public final class RedisUnreachableException extends CodePoolException {
    private static final long serialVersionUID = 1;

    RedisUnreachableException(String message, Throwable cause) {
        super(message, cause);
    }

    @Override
    CodePoolException forCaller() {
        return new RedisUnreachableException(getMessage(), getCause());
    }
}
