package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.diagnosis.LinkClasses;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.ShardWriter;
import org.linkgauge.internal.result.Shards;

/** A matrix in the making: its shards, and the index in {@code result.json}. A run can be resumed from what it saved. */
public final class MatrixStore implements AutoCloseable {
    /** Saving touches a file for every rank, so on a slow file system it waits, to stay within a tenth of the run. */
    private static final int WORK_PER_SAVE = 9;

    private static final int MOST_NOTES = 100;

    private final ResultFolder folder;
    private final Recording recording;
    private final Topology topology;
    private final List<Series> series;
    private final List<Matrix.Step> steps = new ArrayList<>();
    private final Map<List<Object>, ClassSamples> classes = new LinkedHashMap<>();
    private final List<Double> jmhStepSeconds = new ArrayList<>();
    private final Map<Integer, RankRecord> latest = new HashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private List<Matrix.Retest> retests = List.of();
    private List<Matrix.Switch> switches = List.of();
    private List<Finding> findings = List.of();
    private @Nullable RankTable rankTable;
    private @Nullable ShardWriter shards;
    private @Nullable LinkClasses linkClasses;
    private boolean anyCell;
    private long nextSaveNs = System.nanoTime();

    /** The samples of one class so far. */
    private static final class ClassSamples {
        private final Histogram histogram = new Histogram(3);
        private long cells;
        private long totalNs;
        private long minNs = Long.MAX_VALUE;
        private long maxNs;

        void add(long moreCells, Samples samples, Histogram decoded) {
            histogram.add(decoded);
            cells += moreCells;
            totalNs += samples.totalNs();
            minNs = Math.min(minNs, samples.minNs());
            maxNs = Math.max(maxNs, samples.maxNs());
        }

        Samples samples() {
            return Samples.of(
                    List.of(new Samples.Iteration(histogram.getTotalCount(), totalNs)), minNs, maxNs, histogram);
        }
    }

    public MatrixStore(ResultFolder folder, Recording.Heading heading, List<Series> series, Topology topology) {
        this.folder = folder;
        this.topology = topology;
        this.series = new ArrayList<>(series);
        recording = new Recording(heading, unused -> {});
    }

    /** Starts a matrix of these ranks. */
    public void begin(List<Endpoint> ranks) {
        rankTable = new RankTable(ranks);
        shards = new ShardWriter(folder.path(), ranks.size());
        switches = topology.above(ranks);
        topology.missing(ranks).ifPresent(this::note);
    }

    /** Goes on from an earlier run in the same folder. Ranks that it lost get another chance. */
    public void resume(Result earlier, Matrix matrix) {
        begin(matrix.ranks().stream().map(rank -> rank.withLoss(null)).toList());
        matrix.ranks().stream()
                .filter(rank -> rank.lost() != null)
                .forEach(rank -> note("before the run was resumed, " + rank.name() + " was lost: " + rank.lost()));
        switches = switches.isEmpty() ? matrix.switches() : switches;
        earlier.jobs().forEach(recording::add);
        earlier.jobs().forEach(job -> job.ranks().forEach(rank -> latest.put(rank.rank(), rank)));
        Collections.copy(series, matrix.series());
        steps.addAll(matrix.steps());
        matrix.classes()
                .forEach(kept -> samplesOf(kept.series(), kept.name())
                        .add(kept.cells(), kept.samples(), kept.samples().decode()));
        jmhStepSeconds.addAll(matrix.jmhStepSeconds());
        notes.addAll(matrix.notes());
    }

    /** All that has been measured, once it is written. */
    public Pairs pairs() {
        requireNonNull(shards).flush();
        return new Shards(folder.path(), matrix().ranks().size());
    }

    public Matrix matrix() {
        List<Matrix.LinkClass> kept = new ArrayList<>();
        classes.forEach((key, samples) -> kept.add(
                new Matrix.LinkClass((int) key.get(0), (String) key.get(1), samples.cells, samples.samples())));
        return new Matrix(
                rankTable().all(),
                List.copyOf(series),
                switches,
                List.copyOf(steps),
                kept,
                retests,
                List.copyOf(jmhStepSeconds),
                List.copyOf(notes),
                0);
    }

    /** Whether the hosts of the ranks are known yet. */
    public boolean hasRanks() {
        return rankTable != null;
    }

    /** Whether any pair has been tried. */
    public boolean hasSteps() {
        return anyCell || !steps.isEmpty();
    }

    public void retested(List<Matrix.Retest> all) {
        retests = all;
    }

    public void note(String text) {
        if (notes.size() < MOST_NOTES) {
            notes.add(text);
        }
    }

    /** Notes why the run cannot go on, and saves what there is at once. */
    public void fail(String transport, String why) {
        recording.fail(transport, why);
        save();
    }

    /** Saves the result for the last time. */
    public Result finish(List<Finding> all) {
        findings = all;
        recording.finish();
        return save();
    }

    @Override
    public void close() {
        if (shards != null) {
            shards.close();
        }
    }

    RankTable rankTable() {
        return requireNonNull(rankTable);
    }

    Recording recording() {
        return recording;
    }

    Series series(int index) {
        return series.get(index);
    }

    void log(List<String> lines) {
        folder.log(lines);
    }

    /** A new job pins its ranks anew. Of those that are as they were, only the first is recorded again. */
    void add(JobRecord job) {
        List<RankRecord> changed = new ArrayList<>();
        for (RankRecord rank : job.ranks()) {
            if (!rank.equals(latest.put(rank.rank(), rank)) || changed.isEmpty()) {
                changed.add(rank);
            }
        }
        recording.add(new JobRecord(job.transport(), job.fork(), changed));
        series.replaceAll(old -> new Series(recording.withPath(old.key()), old.scale(), old.route()));
        linkClasses = new LinkClasses(matrix());
        save();
    }

    void add(Cell cell) {
        anyCell = true;
        requireNonNull(shards).add(cell);
    }

    /** Adds a measured pair, and its samples to those of its class. */
    Cell add(int index, Pair pair, int step, Samples samples) {
        Histogram decoded = samples.decode();
        Cell cell =
                Cell.of(index, pair.src(), pair.dst(), step, series.get(index).scale(), samples, decoded);
        add(cell);
        samplesOf(index, LinkClasses.name(requireNonNull(linkClasses).of(pair.src(), pair.dst())))
                .add(1, samples, decoded);
        return cell;
    }

    void carried(int index, Carrier carrier) {
        Series old = series.get(index);
        Route route = new Route(null, null, null, null, carrier.library(), carrier.protocol());
        series.set(index, new Series(old.key(), old.scale(), route));
    }

    void endStep(List<Matrix.Step> summaries) {
        steps.addAll(summaries);
        if (System.nanoTime() - nextSaveNs >= 0) {
            save();
        }
    }

    void timed(List<Double> seconds) {
        jmhStepSeconds.addAll(seconds);
    }

    /** The pairs of the next pass will replace those of the last, so what was added up from those goes. */
    void forgetPass() {
        steps.clear();
        classes.clear();
        retests = List.of();
    }

    Result save() {
        long startNs = System.nanoTime();
        Result result = recording.result();
        if (shards != null) {
            shards.flush();
            result = result.withMatrix(
                    matrix(),
                    Stream.concat(findings.stream(), result.findings().stream()).toList());
        }
        folder.save(result);
        nextSaveNs = System.nanoTime() + WORK_PER_SAVE * (System.nanoTime() - startNs);
        return result;
    }

    private ClassSamples samplesOf(int index, String name) {
        return classes.computeIfAbsent(List.of(index, name), unused -> new ClassSamples());
    }
}
