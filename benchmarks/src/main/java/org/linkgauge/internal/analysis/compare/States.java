package org.linkgauge.internal.analysis.compare;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Pace;

/**
 * The states of the machine that the forks of both sides met, by how far apart the two cores were. A hypervisor or
 * scheduler changes that from second to second, and it can triple a latency. No figure of the link plays a part here.
 */
final class States {
    /** Cores of one cache, of one chip and of two chips differ by more than this factor, as a logarithm. */
    private static final double GAP = Math.log(1.35);

    /** A state that a side met only once says nothing of its spread. */
    private static final int LEAST_FORKS = 2;

    private final NavigableMap<Double, Integer> byLowestHop = new TreeMap<>();
    private final List<Integer> common;

    States(List<Fork> base, List<Fork> changed) {
        double previous = Double.NEGATIVE_INFINITY;
        for (double hop : Stream.concat(base.stream(), changed.stream())
                .flatMap(fork -> steadyHop(fork).stream())
                .sorted()
                .toList()) {
            if (hop - previous > GAP) {
                byLowestHop.put(hop, byLowestHop.size());
            }
            previous = hop;
        }
        common = byLowestHop.values().stream()
                .filter(state -> Math.min(count(base, state), count(changed, state)) >= LEAST_FORKS)
                .toList();
    }

    /** By how much, as a logarithm, the sides' hops differ on average; 0 if a side has none. */
    static double apart(List<Fork> base, List<Fork> changed) {
        ToDoubleFunction<List<Fork>> mean = forks -> forks.stream()
                .flatMap(fork ->
                        Stream.concat(Stream.ofNullable(fork.paceBefore()), Stream.ofNullable(fork.paceAfter())))
                .flatMap(pace -> Stream.ofNullable(pace.hopNs()))
                .mapToDouble(Math::log)
                .average()
                .orElse(Double.NaN);
        double distance = Math.abs(mean.applyAsDouble(changed) - mean.applyAsDouble(base));
        return Double.isNaN(distance) ? 0 : distance;
    }

    /** How many states both sides met. */
    int count() {
        return common.size();
    }

    /** Which of those a fork stayed in throughout, from 0; or -1. */
    int of(Fork fork) {
        return any(fork).map(common::indexOf).orElse(-1);
    }

    private long count(List<Fork> forks, int state) {
        return forks.stream()
                .filter(fork -> any(fork).equals(Optional.of(state)))
                .count();
    }

    private Optional<Integer> any(Fork fork) {
        return steadyHop(fork).map(byLowestHop::floorEntry).map(Map.Entry::getValue);
    }

    /** Ranks on two machines have no hop, and so one state. Other work on the machine is no steady state. */
    private static Optional<Double> steadyHop(Fork fork) {
        Pace before = fork.paceBefore();
        Pace after = fork.paceAfter();
        if (before == null || after == null || fork.preempted()) {
            return Optional.empty();
        }
        double first = Math.log(Objects.requireNonNullElse(before.hopNs(), 1.0));
        double last = Math.log(Objects.requireNonNullElse(after.hopNs(), 1.0));
        return Math.abs(first - last) > GAP ? Optional.empty() : Optional.of((first + last) / 2);
    }
}
