package org.linkgauge.internal.measure.load;

import java.util.List;
import java.util.stream.IntStream;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;

/** Who sends bulk traffic to whom. The probe runs from the first rank to the last, and the ranks between make the load. */
public enum LoadTopology {
    /** Each rank of the lower half sends to its mirror in the upper. */
    STREAM,
    /** All send to the one next to the probe's responder. */
    INCAST,
    ALLTOALL;

    /** The ranks that exchange with each other. The first of each group sets its pace, and receives. */
    List<List<Integer>> groups(int ranks) {
        if (this == STREAM) {
            return IntStream.range(1, ranks / 2)
                    .mapToObj(sender -> List.of(ranks - 1 - sender, sender))
                    .toList();
        }
        return List.of(IntStream.range(1, ranks - 1)
                .mapToObj(place -> ranks - 1 - place)
                .toList());
    }

    Pattern pattern() {
        return this == ALLTOALL ? Patterns.ALL_TO_ALL : Patterns.INCAST;
    }

    /** How many directed pairs of a group carry data. */
    int streams(int members) {
        return this == ALLTOALL ? members * (members - 1) : members - 1;
    }
}
