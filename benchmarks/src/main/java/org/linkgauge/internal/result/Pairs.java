package org.linkgauge.internal.result;

import java.util.List;

/** The cells of a matrix, one row at a time: a matrix is too large to hold whole. Any thread may read it. */
public interface Pairs {
    /** The cells that a rank started in one series, by rising destination. A pair that was not tried has none. */
    List<Cell> row(int series, int src);
}
