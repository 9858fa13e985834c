package org.linkgauge.internal.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One point as one job measured it. Forks count from 1.
 *
 * @param loadMbS what the bulk traffic beside it moved in all, if the pattern has any
 */
public record Fork(
        int fork,
        Route route,
        Figures figures,
        List<Disturbance> disturbances,
        Samples samples,
        @Nullable Double loadMbS) {}
