package codepool;

import java.time.LocalDateTime;
import java.util.List;

/** Where a format's codes have their date, and how it is read back. */
sealed interface Layout permits PatternLayout, ShortLayout {
    /** The positions of each length of code, the shortest first. */
    List<List<Slot>> shapes();

    Period.Grain grain();

    /** Whether some time, any at all, gives the code's date characters. */
    boolean hasDate(String code);

    /** The periods that a code may be for. Empty if its date recurs without end, or it has none. */
    List<LocalDateTime> periodsOf(String code);

    /** The index to blame in a code whose date characters name no date. */
    int wrongDateIndex(String code);
}
