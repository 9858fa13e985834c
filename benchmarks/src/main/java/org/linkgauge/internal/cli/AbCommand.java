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
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.Function;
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
import org.linkgauge.internal.format.text.GpuTable;
import org.linkgauge.internal.format.text.LoadTable;
import org.linkgauge.internal.format.text.MemoryGrid;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.measure.load.LoadPlan;
import org.linkgauge.internal.measure.load.LoadedRun;
import org.linkgauge.internal.measure.record.JobFrame;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.measure.sweep.Alternation;
import org.linkgauge.internal.measure.sweep.Plan;
import org.linkgauge.internal.measure.sweep.Sweeps;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.transport.Transport;

/** {@code linkgauge ab}. Side A is the base. */
final class AbCommand implements Subcommand {
    private static final List<Setting<?>> PER_SIDE = Stream.<Setting<?>>concat(
                    Stream.of(LaunchSettings.JDK, LaunchSettings.ENV, LaunchSettings.MPI, LaunchSettings.JVM_ARG),
                    LoadSettings.classes().stream())
            .toList();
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

    /** What a side measures, and its means to measure one fork of that in a frame. */
    private record Work(
            List<JobSpec> jobs, List<Point> planned, Function<JobFrame, BiPredicate<JobSpec, Integer>> forks) {}

    @Override
    public String name() {
        return "ab";
    }

    @Override
    public String summary() {
        return "Measure two JDKs, library settings or traffic classes in turn until it is clear whether B is slower than A.";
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
        return Stream.of(
                        SweepSettings.settings(),
                        List.<Setting<?>>of(SweepSettings.PROF),
                        LoadSettings.settings(),
                        LaunchSettings.settings())
                .flatMap(List::stream)
                .filter(setting -> !setting.equals(BufferSettings.SEED) && !setting.equals(LoadSettings.CHECK_QOS))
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
        Invocation seeded = given.with(SEED, Integer.toString(seed));
        Invocation invocation = LoadSettings.asked(seeded)
                ? LoadSettings.withUsualValues(seeded)
                : SweepSettings.withTimeToProfile(seeded);
        Work workOfA = work(forSide("a", invocation));
        Work workOfB = work(forSide("b", invocation));
        Rules rules = VerdictSettings.rules(invocation);
        Duration budget = invocation.get(BUDGET);
        String experiment = UUID.randomUUID().toString();
        try (ResultFolder folder = invocation.newFolder();
                ResultFolder ofA = ResultFolder.create(folder.path().resolve("a"));
                ResultFolder ofB = ResultFolder.create(folder.path().resolve("b"))) {
            Alternation.Side a = side("a", invocation, workOfA, ofA, experiment);
            Alternation.Side b = side("b", invocation, workOfB, ofB, experiment);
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

    private static Work work(Invocation ofSide) {
        boolean loaded = LoadSettings.asked(ofSide);
        List<Transport> transports = ofSide.get(LaunchSettings.TRANSPORT);
        List<JobSpec> jobs = new LaunchSettings(ofSide)
                .jobs(transports, hosts -> loaded ? LoadSettings.usualRanks(ofSide, hosts) : 2);
        if (loaded) {
            LoadPlan plan = LoadSettings.plan(ofSide, jobs, 1);
            return new Work(
                    jobs,
                    jobs.stream()
                            .flatMap(job -> LoadedRun.planned(plan, job).stream())
                            .toList(),
                    frame -> new LoadedRun(plan, frame, ProgressBar.silent())::measureFork);
        }
        Plan plan = SweepSettings.plan(ofSide, 1);
        return new Work(
                jobs,
                Sweeps.planned(plan, transports),
                frame -> new Sweeps(plan, frame, ProgressBar.silent())::measureFork);
    }

    private Alternation.Side side(
            String side, Invocation invocation, Work work, ResultFolder folder, String experiment) {
        Map<String, String> inForce = forSide(side, invocation).inForce(common());
        if (!LoadSettings.asked(invocation)) {
            LoadSettings.settings().forEach(setting -> inForce.remove(setting.name()));
        }
        inForce.putAll(invocation.inForce(List.of(BUDGET, SEED, VerdictSettings.THRESHOLD)));
        Recording recording = new Recording(
                new Recording.Heading(name(), invocation.arguments(), label(side, invocation), inForce, experiment),
                result -> {});
        recording.plan(work.planned());
        return new Alternation.Side(
                work.jobs(), work.forks().apply(new JobFrame(recording, folder)), recording, folder);
    }

    /** "A: UCX_TLS=sm". A JDK goes by the name of its folder. */
    private static String label(String side, Invocation invocation) {
        String own = PER_SIDE.stream()
                .flatMap(setting -> invocation.given().getOrDefault(side + "-" + setting.name(), List.of()).stream()
                        .map(text -> setting.equals(LaunchSettings.JDK)
                                ? String.valueOf(Path.of(text).getFileName())
                                : LoadSettings.classes().contains(setting) ? setting.name() + " " + text : text))
                .collect(Collectors.joining(" "));
        return invocation.find(SweepSettings.LABEL).map(label -> label + " ").orElse("")
                + side.toUpperCase(Locale.ROOT)
                + (own.isEmpty() ? "" : ": " + own);
    }

    private static int conclude(Invocation invocation, Path folder, List<Alternation.Side> sides, Rules rules) {
        List<Source> sources = sides.stream().map(Alternation.Side::source).toList();
        Comparison comparison = Judge.compare(sources.subList(0, 1), sources.subList(1, 2), rules);
        // Standard output is for the comparison alone.
        sides.forEach(side -> describe(side.recording().result()).forEach(invocation.err()::println));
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

    /** What the comparison does not show of a side: the load that it reached, its pairs of memory, and shared GPUs. */
    private static List<String> describe(Result side) {
        List<String> texts = new ArrayList<>();
        side.points().stream()
                .filter(point -> point.key().load() != null && point.figures() != null)
                .collect(Collectors.groupingBy(point -> point.key().transport(), TreeMap::new, Collectors.toList()))
                .forEach((transport, points) -> texts.add(LoadTable.render(points)));
        MemoryGrid.of(side.points()).forEach(grid -> texts.add(grid.text()));
        GpuTable.of(side).ifPresent(gpus -> texts.add(gpus.text()));
        return texts.isEmpty() ? texts : List.of("Side " + side.label() + "\n" + String.join("\n", texts));
    }
}
