package org.linkgauge.internal.result;

import java.time.Instant;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/**
 * The {@link Point} of one directed pair of a matrix in one series, in the compact form in which a shard stores it.
 * Times are one-way latencies in nanoseconds, as in {@link Figures}. A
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
        double maxNs,
        Context context) {

    /** A pair counts as preempted if a rank was kept from its core for more than this share of the time. */
    private static final double PREEMPTED_SHARE = 0.1;

    /**
     * When a pair was measured, and what went on beside it. Format 1 and SION files do not say.
     *
     * @param pass from 1; only a soak has more than one
     * @param timeMs when the measurement ended, since 1970
     * @param excusedNs how long a rank was held up by its own scheduler, collector or compiler: the longer of the two
     * @param retransmissions of both ranks' TCP connections, and the retries that their hosts' RDMA ports counted
     */
    public record Context(int pass, long timeMs, double excusedNs, int retransmissions) {
        public static final Context UNKNOWN = new Context(1, 0, 0, 0);

        public boolean known() {
            return timeMs > 0;
        }

        public Instant time() {
            return Instant.ofEpochMilli(timeMs);
        }
    }

    public Cell(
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
        this(series, src, dst, step, state, samples, meanNs, minNs, p50Ns, p99Ns, p999Ns, maxNs, Context.UNKNOWN);
    }

    /** What became of a pair. The order is that of the codes in a shard. */
    public enum State {
        OK(Point.Status.OK, ""),
        DEAD(Point.Status.FAILED, "no data got through"),
        CORRUPT(Point.Status.FAILED, "wrong data arrived"),
        ABSENT(Point.Status.SKIPPED, "one of its ranks was lost"),
        TOO_LARGE(Point.Status.FAILED, "one of its ranks passes only smaller messages"),
        UNTRIED(Point.Status.SKIPPED, "it was not tried, as nothing had got through on its path");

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
        Percentiles.Spread spread = new Percentiles(scale, histogram, samples.minNs(), samples.maxNs()).spread();
        return new Cell(
                series,
                src,
                dst,
                step,
                State.OK,
                (int) Math.min(Integer.MAX_VALUE, samples.count()),
                scale.latencyNs(samples.meanNs()),
                spread.minNs(),
                spread.p50Ns(),
                spread.p99Ns(),
                spread.p999Ns(),
                spread.maxNs());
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

    public Cell in(Context other) {
        return new Cell(series, src, dst, step, state, samples, meanNs, minNs, p50Ns, p99Ns, p999Ns, maxNs, other);
    }

    Cell inSeries(int index) {
        return new Cell(index, src, dst, step, state, samples, meanNs, minNs, p50Ns, p99Ns, p999Ns, maxNs, context);
    }

    /** How long its samples took together. */
    public double elapsedNs(Scale scale) {
        return meanNs * samples * scale.messagesPerSample();
    }

    public boolean preempted(Scale scale) {
        return context.excusedNs() > PREEMPTED_SHARE * elapsedNs(scale);
    }

    public Point point(Matrix matrix) {
        Series kind = matrix.series().get(series);
        Endpoint from = matrix.ranks().get(src);
        Endpoint to = matrix.ranks().get(dst);
        PointKey key = kind.key().between(src, dst);
        Route route = new Route(
                from.host(),
                to.host(),
                from.device(),
                to.device(),
                kind.route().library(),
                kind.route().protocol());
        if (!ok()) {
            return new Point(key, state.status(), state.reason(), route, kind.scale(), null, List.of(), List.of());
        }
        SummaryStatistics mean = new SummaryStatistics();
        mean.addValue(meanNs);
        Figures figures = Figures.of(
                key.sizeBytes(),
                kind.scale(),
                samples,
                mean,
                new Percentiles.Spread(minNs, p50Ns, p99Ns, p999Ns, maxNs));
        List<Disturbance> disturbances = preempted(kind.scale()) ? List.of(Disturbance.PREEMPTED) : List.of();
        Fork fork = new Fork(context.pass(), route, figures, disturbances, null, null, null, null, null);
        return new Point(key, Point.Status.OK, null, route, kind.scale(), figures, disturbances, List.of(fork));
    }
}
