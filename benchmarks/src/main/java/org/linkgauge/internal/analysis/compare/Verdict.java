package org.linkgauge.internal.analysis.compare;

import com.fasterxml.jackson.annotation.JsonValue;
import org.linkgauge.internal.common.Names;

/** What the evidence says of the new side. The order is that of concern. */
public enum Verdict {
    SAME,
    FASTER,
    INCONCLUSIVE,
    SLOWER;

    @JsonValue
    @Override
    public String toString() {
        return Names.of(this);
    }
}
