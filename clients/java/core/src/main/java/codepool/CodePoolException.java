package codepool;

/** A call gave no code or id. The subclasses tell the usual reasons apart. */
public class CodePoolException extends RuntimeException {
    private static final long serialVersionUID = 1;

    CodePoolException(String message, Throwable cause) {
        super(message, cause);
    }

    /** The same failure, with the stack of the thread that is about to throw it. */
    CodePoolException forCaller() {
        return new CodePoolException(getMessage(), getCause());
    }
}
