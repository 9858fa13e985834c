package org.linkgauge.internal.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One point as one job measured it. Forks count from 1.
 *
 * @param loadMbS what the bulk traffic beside it moved in all, if the pattern has any
 * @param paceBefore how fast the machine was just before; null where that was not taken
 */
public record Fork(
        int fork,
        Route route,
        Figures figures,
        List<Disturbance> disturbances,
        Samples samples,
        @Nullable Double loadMbS,
        @Nullable Pace paceBefore,
        @Nullable Pace paceAfter) {
    Fork paced(Pace before, Pace after) {
        return new Fork(fork, route, figures, disturbances, samples, loadMbS, before, after);
    }
}
