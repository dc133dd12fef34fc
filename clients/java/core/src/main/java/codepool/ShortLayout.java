package codepool;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.WeekFields;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The format {@code short}: the year, hour, week and weekday as one number, then three digits. */
record ShortLayout() implements Layout {
    private static final int FIRST_YEAR = 2020;
    private static final int YEARS = 100;
    private static final int RANDOM_DIGITS = 3;
    private static final int SHORTEST = 5;
    private static final int LONGEST = 10;

    @Override
    public List<List<Slot>> shapes() {
        return IntStream.rangeClosed(SHORTEST, LONGEST)
                .mapToObj(length -> Collections.<Slot>nCopies(length, new Slot.Random()))
                .toList();
    }

    @Override
    public Period.Grain grain() {
        return Period.Grain.HOUR;
    }

    @Override
    public boolean hasDate(String code) {
        return !periodsOf(code).isEmpty();
    }

    @Override
    public List<LocalDateTime> periodsOf(String code) {
        if (code.startsWith("0")) {
            return List.of();
        }
        int prefix = Integer.parseInt(code.substring(0, code.length() - RANDOM_DIGITS));
        int yearAndHour = prefix / 1000;
        // The hour has one digit or two.
        return Stream.of(10, 100)
                .flatMap(split -> hoursOfYear(yearAndHour / split, yearAndHour % split))
                .filter(time -> prefixOf(time) == prefix)
                .distinct()
                .toList();
    }

    @Override
    public int wrongDateIndex(String code) {
        int tensOfWeek = code.length() - RANDOM_DIGITS - 3;
        int weekday = code.length() - RANDOM_DIGITS - 1;
        if (tensOfWeek != 0 && code.startsWith("0")) {
            return 0;
        } else if (tensOfWeek >= 0 && code.charAt(tensOfWeek) > '5') {
            return tensOfWeek;
        }
        return code.charAt(weekday) < '1' || code.charAt(weekday) > '7' ? weekday : 0;
    }

    /** That hour of each of the year's days. */
    private static Stream<LocalDateTime> hoursOfYear(int yearsSinceFirst, int hour) {
        if (yearsSinceFirst >= YEARS || hour > 23) {
            return Stream.empty();
        }
        LocalDate newYear = LocalDate.of(FIRST_YEAR + yearsSinceFirst, 1, 1);
        return newYear.datesUntil(newYear.plusYears(1)).map(date -> date.atTime(hour, 0));
    }

    private static int prefixOf(LocalDateTime time) {
        int yearAndHour = (time.getYear() - FIRST_YEAR) * (time.getHour() < 10 ? 10 : 100) + time.getHour();
        int week = time.get(WeekFields.SUNDAY_START.weekOfWeekBasedYear());
        return (yearAndHour * 100 + week) * 10 + time.get(WeekFields.SUNDAY_START.dayOfWeek());
    }
}
