package codepool;

/** The pool ran out, or was never loaded. Alert someone, and never make a code up instead. */
public final class EmptyPoolException extends CodePoolException {
    private static final long serialVersionUID = 1;

    EmptyPoolException(String message) {
        super(message, null);
    }

    @Override
    CodePoolException forCaller() {
        return new EmptyPoolException(getMessage());
    }
}
