package org.linkgauge.internal.analysis.diagnosis;

import java.util.Optional;
import org.linkgauge.internal.result.Samples;

/** Measures one pair while nothing else runs. */
public interface Retester {
    /** For a matrix whose job is over. */
    Retester NONE = (series, src, dst) -> Optional.empty();

    /** One measurement. Its time is that of {@link Series#typicalNs}. */
    record Attempt(double typicalNs, Samples samples) {}

    /** Empty if the pair cannot be measured any more. */
    Optional<Attempt> alone(int series, int src, int dst);
}
