package org.linkgauge.internal.result;

import org.HdrHistogram.Histogram;

/**
 * One directed pair of a matrix, in one series. Times are one-way latencies in nanoseconds, as in {@link Figures}. A
 * time that is not known is NaN here, and must leave the program as null or an empty field.
 *
 * @param series its place in {@link Matrix#series}
 * @param src the rank that started and timed the exchanges; in a one-way stream, the sender
 * @param step the step that measured it, from 1
 */
public record Cell(
        int series,
        int src,
        int dst,
        int step,
        State state,
        int samples,
        double meanNs,
        double minNs,
        double p50Ns,
        double p99Ns,
        double p999Ns,
        double maxNs) {
    /** What became of a pair. The order is that of the codes in a shard. */
    public enum State {
        OK(Point.Status.OK, ""),
        DEAD(Point.Status.FAILED, "no data got through"),
        CORRUPT(Point.Status.FAILED, "wrong data arrived"),
        ABSENT(Point.Status.SKIPPED, "one of its ranks was lost");

        private final Point.Status status;
        private final String reason;

        State(Point.Status status, String reason) {
            this.status = status;
            this.reason = reason;
        }

        public Point.Status status() {
            return status;
        }

        /** Why there are no figures; empty if there are. */
        public String reason() {
            return reason;
        }
    }

    /** {@code histogram} is that of the samples, decoded. */
    public static Cell of(int series, int src, int dst, int step, Scale scale, Samples samples, Histogram histogram) {
        Percentiles percentiles = new Percentiles(scale, histogram, samples.minNs(), samples.maxNs());
        return new Cell(
                series,
                src,
                dst,
                step,
                State.OK,
                (int) Math.min(Integer.MAX_VALUE, samples.count()),
                scale.latencyNs(samples.meanNs()),
                percentiles.latencyNs(0),
                percentiles.latencyNs(50),
                samples.count() < 100 ? Double.NaN : percentiles.latencyNs(99),
                samples.count() < 1000 ? Double.NaN : percentiles.latencyNs(99.9),
                percentiles.latencyNs(100));
    }

    /** A pair of which only the mean is known. */
    public static Cell ofMean(int series, int src, int dst, int step, int samples, double meanNs) {
        double none = Double.NaN;
        return new Cell(series, src, dst, step, State.OK, samples, meanNs, none, none, none, none, none);
    }

    /** A pair without figures. */
    public static Cell without(int series, int src, int dst, int step, State state) {
        double none = Double.NaN;
        return new Cell(series, src, dst, step, state, 0, none, none, none, none, none, none);
    }

    public boolean ok() {
        return state == State.OK;
    }
}
