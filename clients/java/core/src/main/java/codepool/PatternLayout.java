package codepool;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The layout of {@code verify} and of every pattern. */
record PatternLayout(List<Slot> slots) implements Layout {
    /** For a pattern without a year: a leap year and a common one. */
    private static final List<Integer> ANY_YEAR = List.of(2024, 2025);

    @Override
    public List<List<Slot>> shapes() {
        return List.of(slots);
    }

    @Override
    public Period.Grain grain() {
        if (has(ChronoField.HOUR_OF_DAY)) {
            return Period.Grain.HOUR;
        }
        return dateIndexes().findAny().isPresent() ? Period.Grain.DAY : Period.Grain.ALL;
    }

    @Override
    public boolean hasDate(String code) {
        return timeThatRenders(code).isPresent();
    }

    @Override
    public List<LocalDateTime> periodsOf(String code) {
        boolean namesTheDay = has(ChronoField.DAY_OF_YEAR)
                || (has(ChronoField.MONTH_OF_YEAR) && has(ChronoField.DAY_OF_MONTH));
        return namesTheDay && has(ChronoField.YEAR) ? timeThatRenders(code).stream().toList() : List.of();
    }

    /** A character that no date has, or else the last of the date. */
    @Override
    public int wrongDateIndex(String code) {
        return dateIndexes()
                .filter(at -> !date(at).field().everShows(date(at).place(), code.charAt(at)))
                .findFirst()
                .orElseGet(() -> dateIndexes().max().orElseThrow());
    }

    /** Fields that the pattern lacks get any value that fits. */
    private Optional<LocalDateTime> timeThatRenders(String code) {
        Map<ChronoField, Integer> values = valuesIn(code);
        Integer shownYear = values.get(ChronoField.YEAR);
        // Two fields may contradict each other, so the time is rendered again and compared.
        return (shownYear != null ? List.of(shownYear) : ANY_YEAR).stream()
                .flatMap(year -> timeOf(year, values).stream())
                .filter(time -> dateIndexes()
                        .allMatch(at -> date(at).field().shows(time, date(at).place(), code.charAt(at))))
                .findFirst();
    }

    private Map<ChronoField, Integer> valuesIn(String code) {
        Map<DateField, Integer> sums = new EnumMap<>(DateField.class);
        dateIndexes().forEach(at -> {
            DateField field = date(at).field();
            int worth = field.digits.indexOf(code.charAt(at)) * field.weight(date(at).place());
            sums.merge(field, worth, Integer::sum);
        });
        Map<ChronoField, Integer> values = new EnumMap<>(ChronoField.class);
        sums.forEach((field, sum) -> values.putIfAbsent(field.unit, field.origin + sum));
        return values;
    }

    private static Optional<LocalDateTime> timeOf(int year, Map<ChronoField, Integer> values) {
        try {
            LocalDate date = values.containsKey(ChronoField.DAY_OF_YEAR)
                    ? LocalDate.ofYearDay(year, values.get(ChronoField.DAY_OF_YEAR))
                    : LocalDate.of(year, values.getOrDefault(ChronoField.MONTH_OF_YEAR, 1),
                            values.getOrDefault(ChronoField.DAY_OF_MONTH, 1));
            return Optional.of(date.atTime(values.getOrDefault(ChronoField.HOUR_OF_DAY, 0), 0));
        } catch (DateTimeException notInTheCalendar) {
            return Optional.empty();
        }
    }

    private boolean has(ChronoField unit) {
        return dateIndexes().anyMatch(at -> date(at).field().unit == unit);
    }

    private IntStream dateIndexes() {
        return IntStream.range(0, slots.size()).filter(at -> slots.get(at) instanceof Slot.Date);
    }

    private Slot.Date date(int at) {
        return (Slot.Date) slots.get(at);
    }
}
