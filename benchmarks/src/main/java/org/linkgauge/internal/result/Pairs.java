package org.linkgauge.internal.result;

import java.util.List;
import java.util.function.Consumer;

/** The cells of a matrix, one row at a time: a matrix is too large to hold whole. Any thread may read it. */
public interface Pairs {
    Pairs NONE = (series, src) -> List.of();

    /** The cells that a rank started in one series, by rising destination. A pair has its latest, or none if it was not tried. */
    List<Cell> row(int series, int src);

    /** Hands over every cell that a rank started in one series, of all passes, oldest first. */
    default void history(int series, int src, Consumer<Cell> reader) {
        row(series, src).forEach(reader);
    }

    /** The same of the first {@code count} series, which may come mixed. */
    default void ofAllSeries(int count, int src, Consumer<Cell> reader) {
        for (int series = 0; series < count; series++) {
            history(series, src, reader);
        }
    }
}
