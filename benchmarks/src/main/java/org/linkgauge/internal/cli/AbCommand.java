package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Judge;
import org.linkgauge.internal.analysis.compare.Rules;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.format.html.HtmlReport;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.measure.record.JobFrame;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.measure.sweep.Alternation;
import org.linkgauge.internal.measure.sweep.Plan;
import org.linkgauge.internal.measure.sweep.Sweeps;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;

/** {@code linkgauge ab}. Side A is the base. */
final class AbCommand implements Subcommand {
    private static final List<Setting<?>> PER_SIDE =
            List.of(LaunchSettings.JDK, LaunchSettings.ENV, LaunchSettings.MPI, LaunchSettings.JVM_ARG);
    private static final Setting<Duration> BUDGET = Setting.of(
                    "budget",
                    "TIME",
                    "Start no round that would end later than this, after the first two.",
                    Durations::parse)
            .orElse("5min");
    private static final Setting<Integer> SEED = Setting.count(
            "seed",
            "Seed of the order of the forks, and of random buffers. Default: a random one.",
            0,
            Integer.MAX_VALUE);

    @Override
    public String name() {
        return "ab";
    }

    @Override
    public String summary() {
        return "Measure two JDKs or library settings in turn until it is clear whether B is slower than A.";
    }

    @Override
    public List<Setting<?>> settings() {
        List<Setting<?>> all = new ArrayList<>();
        PER_SIDE.forEach(setting -> all.addAll(List.of(ofSide("a", setting), ofSide("b", setting))));
        all.addAll(List.of(
                BUDGET,
                VerdictSettings.THRESHOLD,
                VerdictSettings.AS_MEASURED,
                VerdictSettings.STRICT,
                VerdictSettings.FORMAT,
                SEED));
        all.addAll(common());
        return all;
    }

    private static List<Setting<?>> common() {
        return Stream.of(SweepSettings.settings(), List.<Setting<?>>of(SweepSettings.PROF), LaunchSettings.settings())
                .flatMap(List::stream)
                .filter(setting -> !setting.equals(BufferSettings.SEED))
                .filter(setting -> !setting.equals(SweepSettings.FORKS) && !setting.equals(SweepSettings.STRICT))
                .toList();
    }

    private static <T> Setting<T> ofSide(String side, Setting<T> setting) {
        String description = "As --" + setting.name() + ", for side " + side.toUpperCase(Locale.ROOT) + " only.";
        return new Setting<>(
                side + "-" + setting.name(), setting.form(), setting.label(), description, null, setting.parser());
    }

    @Override
    public int run(Invocation given) {
        if (new LaunchSettings(given).direct().isPresent()) {
            throw LaunchSettings.needsLauncher("ab, which takes many jobs");
        }
        int seed = given.find(SEED).orElseGet(() -> new Random().nextInt(Integer.MAX_VALUE));
        Invocation invocation = SweepSettings.withTimeToProfile(given.with(SEED, Integer.toString(seed)));
        Plan plan = SweepSettings.plan(invocation, 1);
        List<JobSpec> jobsOfA = jobs(forSide("a", invocation));
        List<JobSpec> jobsOfB = jobs(forSide("b", invocation));
        Rules rules = VerdictSettings.rules(invocation);
        Duration budget = invocation.get(BUDGET);
        String experiment = UUID.randomUUID().toString();
        try (ResultFolder folder = invocation.newFolder();
                ResultFolder ofA = ResultFolder.create(folder.path().resolve("a"));
                ResultFolder ofB = ResultFolder.create(folder.path().resolve("b"))) {
            Alternation.Side a = side("a", invocation, plan, jobsOfA, ofA, experiment);
            Alternation.Side b = side("b", invocation, plan, jobsOfB, ofB, experiment);
            new Alternation(a, b, rules, budget, seed).run(invocation.progressBar(budget.toMillis() + 1));
            return conclude(invocation, folder.path(), List.of(a, b), rules);
        }
    }

    /** A side's repeated options add to the common ones, and its others replace them. */
    private static Invocation forSide(String side, Invocation invocation) {
        Map<String, List<String>> given = new HashMap<>(invocation.given());
        for (Setting<?> setting : PER_SIDE) {
            List<String> own = given.get(side + "-" + setting.name());
            if (own != null) {
                given.merge(
                        setting.name(),
                        own,
                        (both, one) -> setting.form() == Setting.Form.REPEATED
                                ? Stream.concat(both.stream(), one.stream()).toList()
                                : one);
            }
        }
        return new Invocation(invocation.arguments(), given, List.of(), invocation.out(), invocation.err());
    }

    private static List<JobSpec> jobs(Invocation ofSide) {
        return new LaunchSettings(ofSide).jobs(ofSide.get(LaunchSettings.TRANSPORT), hosts -> 2);
    }

    private Alternation.Side side(
            String side, Invocation invocation, Plan plan, List<JobSpec> jobs, ResultFolder folder, String experiment) {
        Map<String, String> inForce = forSide(side, invocation).inForce(common());
        inForce.putAll(invocation.inForce(List.of(BUDGET, SEED, VerdictSettings.THRESHOLD)));
        Recording recording = new Recording(
                new Recording.Heading(name(), invocation.arguments(), label(side, invocation), inForce, experiment),
                result -> {});
        recording.plan(Sweeps.planned(plan, invocation.get(LaunchSettings.TRANSPORT)));

        return new Alternation.Side(
                jobs, new Sweeps(plan, new JobFrame(recording, folder), ProgressBar.silent()), recording, folder);
    }

    /** "A: UCX_TLS=sm". A JDK goes by the name of its folder. */
    private static String label(String side, Invocation invocation) {
        String own = PER_SIDE.stream()
                .flatMap(setting -> invocation.given().getOrDefault(side + "-" + setting.name(), List.of()).stream()
                        .map(text -> setting.equals(LaunchSettings.JDK)
                                ? String.valueOf(Path.of(text).getFileName())
                                : text))
                .collect(Collectors.joining(" "));
        return invocation.find(SweepSettings.LABEL).map(label -> label + " ").orElse("")
                + side.toUpperCase(Locale.ROOT)
                + (own.isEmpty() ? "" : ": " + own);
    }

    private static int conclude(Invocation invocation, Path folder, List<Alternation.Side> sides, Rules rules) {
        List<Source> sources = sides.stream().map(Alternation.Side::source).toList();
        Comparison comparison = Judge.compare(sources.subList(0, 1), sources.subList(1, 2), rules);
        if (comparison.overlaps()) {
            TextFiles.writeAtomically(folder.resolve("comparison.json"), Json.pretty(comparison));
            TextFiles.writeAtomically(folder.resolve(HtmlReport.FILE), HtmlReport.render(sources, List.of(comparison)));
            invocation.out().print(VerdictSettings.render(invocation, sources, comparison));
            invocation.out().flush();
        }
        PrintWriter err = invocation.err();
        sides.forEach(
                side -> side.folder().logFile().ifPresent(file -> err.println("What the ranks printed is in " + file)));
        err.println("Results are in " + folder);
        for (Alternation.Side side : sides) {
            Result result = side.recording().result();
            if (!result.failures().isEmpty()) {
                throw new RunFailure(
                        "side " + result.label() + ": " + result.failures().get(0));
            }
        }
        if (sources.stream().anyMatch(source -> !source.findings().isEmpty())) {
            return ExitStatus.FINDING;
        }
        if (!comparison.overlaps()) {
            throw new RunFailure("no point was measured on both sides: "
                    + sources.stream()
                            .flatMap(source -> source.points().stream())
                            .flatMap(entry -> Stream.ofNullable(entry.reason()))
                            .findFirst()
                            .orElse(""));
        }
        return VerdictSettings.status(invocation, comparison);
    }
}
