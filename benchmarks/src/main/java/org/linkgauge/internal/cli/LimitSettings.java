package org.linkgauge.internal.cli;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.linkgauge.internal.analysis.diagnosis.Expectations;
import org.linkgauge.internal.analysis.diagnosis.Tolerances;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Rates;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Criterion;
import org.linkgauge.internal.result.PointKey;

/** The options that say what a link must achieve, and how far it may fall behind its class. */
final class LimitSettings {
    private static final Map<Criterion, Setting<Double>> LIMITS = new EnumMap<>(Map.of(
            Criterion.BANDWIDTH,
                    Setting.of(
                            "expect-bandwidth",
                            "RATE",
                            "Least bandwidth of every pair at the largest size, as 11GB/s or 90Gbit/s.",
                            Rates::parseMbS),
            Criterion.LATENCY,
                    Setting.of(
                            "expect-latency",
                            "TIME",
                            "Longest median one-way latency of every pair at the smallest size, as 2us.",
                            LimitSettings::nanos),
            Criterion.P99,
                    Setting.of(
                            "expect-p99",
                            "TIME",
                            "Longest 99th percentile of that latency, as 10us.",
                            LimitSettings::nanos)));

    private static final Setting<Double> BANDWIDTH =
            tolerance("bandwidth", "the time of a bandwidth test", Tolerances.USUAL.bandwidth());
    private static final Setting<Double> LATENCY = tolerance(
            "latency", "the median latency, or the time of a stream of up to 1 KiB,", Tolerances.USUAL.latency());
    private static final Setting<Double> WITHIN_HOST =
            tolerance("within-host", "either time within one host", Tolerances.USUAL.withinHost());
    private static final Setting<Double> TAIL =
            tolerance("tail", "the mean and the p99 of the latency", Tolerances.USUAL.tail());
    private static final Setting<Double> STALL = Setting.of(
                    "tolerance-stall", "TIME", "The shortest pause that counts as a stall.", LimitSettings::nanos)
            .orElse(Durations.format(Duration.ofNanos((long) Tolerances.USUAL.stallNs())));

    static final List<Setting<?>> EXPECTING = List.copyOf(LIMITS.values());
    static final List<Setting<?>> TOLERATING = List.of(BANDWIDTH, LATENCY, WITHIN_HOST, TAIL, STALL);

    private LimitSettings() {}

    /** Refuses a limit that none of the points could be held to. */
    static Expectations expectations(Invocation invocation, List<PointKey> keys) {
        Map<Criterion, Double> given = new EnumMap<>(Criterion.class);
        LIMITS.forEach(
                (criterion, setting) -> invocation.find(setting).ifPresent(limit -> given.put(criterion, limit)));
        Expectations expectations = new Expectations(given);
        expectations.requireMeasuredBy(keys);
        return expectations;
    }

    static Tolerances tolerances(Invocation invocation) {
        return new Tolerances(
                invocation.get(BANDWIDTH),
                invocation.get(LATENCY),
                invocation.get(WITHIN_HOST),
                invocation.get(TAIL),
                invocation.get(STALL));
    }

    private static Setting<Double> tolerance(String name, String figure, double usual) {
        return Setting.of(
                        "tolerance-" + name,
                        "PERCENT",
                        "By how much " + figure + " may exceed that of its class.",
                        text -> 1 + VerdictSettings.percent(text, 1))
                .orElse(Math.round(100 * (usual - 1)) + "%");
    }

    private static double nanos(String text) {
        Duration time = Durations.parse(text);
        if (time.isZero()) {
            throw new UsageException("no link is that fast; give a time above 0");
        }
        return (double) time.toNanos();
    }
}
