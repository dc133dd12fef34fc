package codepool;

import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.util.stream.IntStream;

/** A part of the date that a pattern can show. */
enum DateField {
    YEAR_4("{YYYY}", ChronoField.YEAR, Alphabet.DIGITS, 4, 0, 2000, 2999),
    YEAR_2("{YY}", ChronoField.YEAR, Alphabet.DIGITS, 2, 2000, 2000, 2099),
    COMPACT_YEAR("{y}", ChronoField.YEAR, Alphabet.VERIFY, 1, 2019, 2019, 2050),
    MONTH("{MM}", ChronoField.MONTH_OF_YEAR, Alphabet.DIGITS, 2, 0, 1, 12),
    DAY("{DD}", ChronoField.DAY_OF_MONTH, Alphabet.DIGITS, 2, 0, 1, 31),
    ORDINAL("{DDD}", ChronoField.DAY_OF_YEAR, Alphabet.DIGITS, 3, 0, 1, 366),
    COMPACT_ORDINAL("{d}", ChronoField.DAY_OF_YEAR, Alphabet.VERIFY, 2, 0, 1, 366),
    HOUR("{HH}", ChronoField.HOUR_OF_DAY, Alphabet.DIGITS, 2, 0, 0, 23);

    final String token;
    final ChronoField unit;
    final String digits;
    final int width;
    /** The value that is written as zero. */
    final int origin;
    private final int first;
    private final int last;

    DateField(String token, ChronoField unit, String digits, int width, int origin, int first, int last) {
        this.token = token;
        this.unit = unit;
        this.digits = digits;
        this.width = width;
        this.origin = origin;
        this.first = first;
        this.last = last;
    }

    /** What a digit is worth in this place, of which 0 is the lowest. */
    int weight(int place) {
        return (int) Math.pow(digits.length(), place);
    }

    /** Whether the field would show this time with that character in that place. */
    boolean shows(LocalDateTime time, int place, char character) {
        int value = time.get(unit);
        return value >= first && value <= last && digit(value, place) == character;
    }

    boolean everShows(int place, char character) {
        return IntStream.rangeClosed(first, last).anyMatch(value -> digit(value, place) == character);
    }

    private char digit(int value, int place) {
        return digits.charAt((value - origin) / weight(place) % digits.length());
    }
}
