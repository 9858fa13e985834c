package org.linkgauge.internal.job.rank;

import java.util.concurrent.TimeUnit;

/** Rank 0's time since 1970 as another rank knows it, from the round trips to its parent. Before the first, it is the rank's own. */
public final class JobClock {
    /** Two quartz clocks drift apart by less than this. */
    private static final double DRIFT = 1e-4;

    private volatile long offsetNs = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) - System.nanoTime();
    private double errorNs = Double.POSITIVE_INFINITY;
    private long setNs;

    public long nowNs() {
        return of(System.nanoTime());
    }

    public long nowMs() {
        return TimeUnit.NANOSECONDS.toMillis(nowNs());
    }

    long of(long nanoTime) {
        return nanoTime + offsetNs;
    }

    /** Takes a time that the parent has just told, if it is surer than the last. The trip counts without the parent's wait. */
    public void adjust(long toldNs, long arrivedNanoTime, long roundTripNs) {
        if (roundTripNs / 2.0 <= errorNs + DRIFT * (arrivedNanoTime - setNs)) {
            offsetNs = toldNs + roundTripNs / 2 - arrivedNanoTime;
            errorNs = roundTripNs / 2.0;
            setNs = arrivedNanoTime;
        }
    }
}
