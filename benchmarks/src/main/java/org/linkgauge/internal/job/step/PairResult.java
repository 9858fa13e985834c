package org.linkgauge.internal.job.step;

import java.util.List;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Samples;

/** What became of a {@link PairOrder}. A turn without a leg was left out, or not reached, or is among the troubles. */
public record PairResult(List<Leg> legs, List<Trouble> troubles, List<Sighting> sightings, long endedMs) {
    /** A turn whose data arrived intact. {@code turn} is its place in {@link Work#turns}. */
    public record Leg(int turn, Samples samples, Cell.Context context, TrialCommands.Span span) {}

    /** What carried a series from one rank to another, as each of them saw it. */
    public record Sighting(int series, int src, int dst, Carrier atSrc, Carrier atDst) {}

    /**
     * Something that went wrong in a pair.
     *
     * @param turn its place in {@link Work#turns}; -1 outside all
     * @param culprit the rank whose words these are; {@link OneFactor#NOBODY} if the link fell silent
     */
    public record Trouble(Kind kind, int src, int dst, int turn, int culprit, String words) {}

    public enum Kind {
        /** No data got through. Both ranks are ready for other partners. */
        DEAD,
        /** No data got through, and the ranks are of no more use in this job. */
        STUCK,
        /** The culprit received wrong data. */
        CORRUPT,
        /** The culprit cannot take the workload. */
        REFUSED
    }
}
