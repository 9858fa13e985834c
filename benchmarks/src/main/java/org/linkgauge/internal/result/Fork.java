package org.linkgauge.internal.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One point as one job measured it. Forks count from 1.
 *
 * @param samples null if the fork comes from another tool
 * @param loadMbS what the bulk traffic beside it moved in all, if the pattern has any
 * @param paceBefore how fast the machine was just before; null where that was not taken
 * @param jmh null unless the fork was a JMH trial of ours
 */
public record Fork(
        int fork,
        Route route,
        Figures figures,
        List<Disturbance> disturbances,
        @Nullable Samples samples,
        @Nullable Double loadMbS,
        @Nullable Pace paceBefore,
        @Nullable Pace paceAfter,
        @Nullable JmhTrial jmh) {
    /** A fork of another tool. */
    public static Fork imported(int number, Figures figures, List<Disturbance> disturbances) {
        return new Fork(number, Route.UNKNOWN, figures, disturbances, null, null, null, null, null);
    }

    /** Whether other work kept one of its ranks from its CPU. */
    public boolean preempted() {
        return disturbances.contains(Disturbance.PREEMPTED);
    }

    Fork observed(Pace before, Pace after, @Nullable JmhTrial trial) {
        return new Fork(fork, route, figures, disturbances, samples, loadMbS, before, after, trial);
    }
}
