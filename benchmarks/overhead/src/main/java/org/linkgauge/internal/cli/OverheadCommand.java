package org.linkgauge.internal.cli;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.format.text.TextTable;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.overhead.Perftest;
import org.linkgauge.internal.overhead.Rounds;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.transport.adapter.MpiTransport;

/** The command behind {@code scripts/overhead}. It shares this package with the product, for its launch options. */
public final class OverheadCommand implements Subcommand {
    private static final double MOST_LATENCY = 1.02;
    private static final double LEAST_RATE = 0.98;
    private static final double LEAST_BANDWIDTH = 0.99;

    private static final Setting<Integer> ROUNDS =
            Setting.count("rounds", "Rounds in each job.", 1, 1000).orElse("11");
    private static final Setting<Integer> JOBS =
            Setting.count("jobs", "Fresh jobs for each transport.", 1, 1000).orElse("5");

    public static void main(String[] arguments) {
        Main.run(
                List.of(new OverheadCommand()),
                Stream.concat(Stream.of("overhead"), Stream.of(arguments)).toList());
    }

    @Override
    public String name() {
        return "overhead";
    }

    @Override
    public String summary() {
        return "Hold Linkgauge against plain C loops.";
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.concat(Stream.of(LaunchSettings.TRANSPORT, ROUNDS, JOBS), LaunchSettings.settings().stream())
                .toList();
    }

    @Override
    public int run(Invocation invocation) {
        boolean met = true;
        for (JobSpec asked :
                new LaunchSettings(invocation).jobs(invocation.get(LaunchSettings.TRANSPORT), hosts -> 2)) {
            JobSpec spec = asPlainMpiInit(asked);
            Rounds latency = rounds(spec, Patterns.PING_PONG, 8);
            Rounds rate = rounds(spec, Patterns.UNIDIRECTIONAL, 8);
            Rounds bandwidth = rounds(spec, Patterns.UNIDIRECTIONAL, 1 << 20);
            for (int job = 0; job < invocation.get(JOBS); job++) {
                Rounds.inOneJob(spec, List.of(latency, rate, bandwidth), invocation.get(ROUNDS));
            }
            Scale window = bandwidth.workload().scale();
            TextTable table = new TextTable(0, "figure", "C", "Linkgauge", "Linkgauge / C", "C / C", "target");
            met &= addRow(
                    table, "8 B latency, ns", latency, ns -> ns, "<= " + MOST_LATENCY, ratio -> ratio <= MOST_LATENCY);
            met &= addRow(
                    table,
                    "1 MiB bandwidth, MB/s",
                    bandwidth,
                    ns -> window.bandwidthMbS(1 << 20, ns),
                    ">= " + LEAST_BANDWIDTH,
                    ratio -> ratio >= LEAST_BANDWIDTH);
            met &= addRow(
                    table,
                    "8 B rate, msg/s",
                    rate,
                    window::messagesPerSecond,
                    ">= " + LEAST_RATE,
                    ratio -> ratio >= LEAST_RATE);
            invocation
                    .out()
                    .println(spec.transport().name() + " " + spec.options() + ": medians of "
                            + invocation.get(JOBS) * invocation.get(ROUNDS) + " rounds, with 95% intervals\n"
                            + table.render());
            if (spec.transport().name().equals("verbs")) {
                invocation.out().println(Perftest.sendLatency(spec));
            }
        }
        return met ? ExitStatus.FINE : ExitStatus.FINDING;
    }

    /** The C loop shares the ranks' MPI, which is therefore started as a user's program starts it, unless a level is asked for. */
    private static JobSpec asPlainMpiInit(JobSpec spec) {
        Map<String, String> options = new TreeMap<>(spec.options());
        if (spec.transport().options().contains(MpiTransport.THREAD_LEVEL)) {
            options.putIfAbsent(MpiTransport.THREAD_LEVEL.name(), "single");
        }
        return new JobSpec(
                spec.transport(), spec.launcher(), options, spec.variables(), spec.controlPort(), spec.timeout());
    }

    private static Rounds rounds(JobSpec spec, Pattern pattern, long sizeBytes) {
        return new Rounds(Workload.of(spec.transport().name(), pattern, MemoryPair.parse("host"), sizeBytes, null));
    }

    private static boolean addRow(
            TextTable table,
            String title,
            Rounds rounds,
            UnaryOperator<Double> figure,
            String target,
            Predicate<Double> meets) {
        Rounds.Median ratio = rounds.median(round -> figure.apply(round.linkgaugeNs()) / figure.apply(round.cNs()));
        boolean met = meets.test(ratio.value());
        table.add(
                title,
                TextTable.number(
                        rounds.median(round -> figure.apply(round.cNs())).value()),
                TextTable.number(rounds.median(round -> figure.apply(round.linkgaugeNs()))
                        .value()),
                ratio.toString(),
                rounds.median(round -> figure.apply(round.controlNs()) / figure.apply(round.cNs()))
                        .toString(),
                target + (met ? ": met" : ": MISSED"));
        return met;
    }
}
