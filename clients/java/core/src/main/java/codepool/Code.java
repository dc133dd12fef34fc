package codepool;

import java.time.LocalDate;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A well-formed code. That does not mean that it was issued: look it up among the orders.
 *
 * @param text the code as it was issued, to compare with the stored one
 * @param date the day that it is for, unless it has none or several days share its date characters
 * @param hour the hour of that day, if the format is hourly
 */
public record Code(String text, Optional<LocalDate> date, OptionalInt hour) {
    @Override
    public String toString() {
        return text;
    }
}
