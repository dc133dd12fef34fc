package codepool;

/** Redis may have gone back in time, so its codes are withheld until a refill replaces them. */
public final class StalePoolException extends CodePoolException {
    private static final long serialVersionUID = 1;

    StalePoolException(String message) {
        super(message, null);
    }

    @Override
    CodePoolException forCaller() {
        return new StalePoolException(getMessage());
    }
}
