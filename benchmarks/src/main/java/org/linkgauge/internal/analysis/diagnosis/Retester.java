package org.linkgauge.internal.analysis.diagnosis;

import java.util.Optional;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Samples;

/** Measures one pair while nothing else runs. */
public interface Retester {
    /** For a matrix whose job is over. */
    Retester NONE = (series, src, dst, leastNs, leastSamples) -> Optional.empty();

    /** One measurement. */
    record Measured(Cell cell, Samples samples) {}

    /** Measures as the matrix did, or for longer if that is asked. Empty if the pair cannot be measured any more. */
    Optional<Measured> alone(int series, int src, int dst, long leastNs, int leastSamples);
}
