package org.linkgauge.internal.result;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A pair of a matrix that was measured again with nothing else running. Times are those of {@link Series#typicalNs}.
 *
 * @param firstNs its time among the other pairs
 * @param aloneNs its best attempt
 * @param controlNs the median of its controls: ordinary pairs of its class, measured alone in turn with it
 * @param samples those of its best attempt
 * @param attempts all of them, so that the matrix can be diagnosed again; format 1 and LinkTest keep only the best
 */
public record Retest(
        int series,
        int src,
        int dst,
        double firstNs,
        double aloneNs,
        @Nullable Double controlNs,
        @Nullable Samples samples,
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<Attempt> attempts) {

    /** One measurement of the pair, and that of the control which followed it. */
    public record Attempt(Timing pair, @Nullable Timing control) {}

    /** What a {@link Cell} says of one measurement. */
    public record Timing(
            int samples,
            double meanNs,
            double minNs,
            double p50Ns,
            @Nullable Double p99Ns,
            double maxNs,
            Cell.Context context) {
        public static Timing of(Cell cell) {
            return new Timing(
                    cell.samples(),
                    cell.meanNs(),
                    cell.minNs(),
                    cell.p50Ns(),
                    Double.isNaN(cell.p99Ns()) ? null : cell.p99Ns(),
                    cell.maxNs(),
                    cell.context());
        }

        public Cell cell() {
            return new Cell(
                    0,
                    0,
                    0,
                    0,
                    Cell.State.OK,
                    samples,
                    meanNs,
                    minNs,
                    p50Ns,
                    Objects.requireNonNullElse(p99Ns, Double.NaN),
                    Double.NaN,
                    maxNs,
                    context);
        }
    }

    /** A single attempt without a control, as LinkTest makes it. */
    public static Retest once(int series, int src, int dst, double firstNs, double aloneNs, @Nullable Samples samples) {
        return new Retest(series, src, dst, firstNs, aloneNs, null, samples, List.of());
    }

    Retest inSeries(int index) {
        return new Retest(index, src, dst, firstNs, aloneNs, controlNs, samples, attempts);
    }
}
