package codepool;

import java.util.OptionalInt;

/** What a person typed is not a code. The message is fit to show to them. */
public final class InvalidCodeException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    /** What is wrong with the text. */
    public enum Fault {
        /** Too few or too many characters. */
        LENGTH,
        /** A character that cannot stand where it does. */
        CHARACTER,
        /** The date characters name no date. */
        DATE,
        /** The check character does not match the rest. */
        CHECK
    }

    private final Fault fault;
    private final Integer position;

    InvalidCodeException(Fault fault, Integer position, String message) {
        super(message);
        this.fault = fault;
        this.position = position;
    }

    public Fault fault() {
        return fault;
    }

    /** Where the fault is, counting from 1 and skipping spaces and dashes. */
    public OptionalInt position() {
        return position == null ? OptionalInt.empty() : OptionalInt.of(position);
    }
}
