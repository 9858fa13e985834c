package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.diagnosis.Diagnosis;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.job.step.ClassSum;
import org.linkgauge.internal.measure.record.JobFrame;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.LinkClasses;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Retest;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.ShardWriter;
import org.linkgauge.internal.result.Shards;

/** A matrix in the making: its shards, and the index in {@code result.json}. A run can be resumed from what it saved. */
public final class MatrixStore implements AutoCloseable {
    /** Saving touches a file for every rank, so on a slow file system it waits, to stay within a tenth of the run. */
    private static final int WORK_PER_SAVE = 9;

    /** Otherwise it waits twice as long as the steps have gone on, within these bounds. */
    private static final long LEAST_SAVE_GAP_NS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long MOST_SAVE_GAP_NS = TimeUnit.SECONDS.toNanos(60);

    private static final int MOST_NOTES = 100;

    private final ResultFolder folder;
    private final Recording recording;
    private final JobFrame frame;
    private final Topology topology;
    private final List<Series> series;
    private final List<Matrix.Step> steps = new ArrayList<>();
    private final ClassSamples classes = new ClassSamples();
    private final List<Matrix.SizeLimit> sizeLimits = new ArrayList<>();
    private final List<Double> stepSeconds = new ArrayList<>();
    private final Map<Integer, RankRecord> latest = new HashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private List<Retest> retests = List.of();
    private List<Matrix.Switch> switches = List.of();
    private Matrix.@Nullable Soak soak;
    private @Nullable RankTable rankTable;
    private @Nullable ShardWriter shards;
    private @Nullable LinkClasses linkClasses;

    private long nextSaveNs = System.nanoTime();
    private long jobFromNs = nextSaveNs;

    public MatrixStore(ResultFolder folder, Recording.Heading heading, List<Series> series, Topology topology) {
        this.folder = folder;
        this.topology = topology;
        this.series = new ArrayList<>(series);
        recording = new Recording(heading, unused -> {});
        frame = new JobFrame(recording, folder);
    }

    /** Starts a matrix of these ranks. Their shards are there before any record names them. */
    public void begin(List<Endpoint> ranks) {
        shards = new ShardWriter(folder.path(), ranks.size());
        rankTable = new RankTable(ranks);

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
        matrix.classes().forEach(classes::add);
        sizeLimits.addAll(matrix.sizeLimits());
        soak = matrix.soak();
        stepSeconds.addAll(matrix.jmhStepSeconds());
        notes.addAll(matrix.notes());
    }

    /** All that has been measured, once it is written. */
    public Pairs pairs() {
        Shards stored = new Shards(folder.path(), matrix().ranks().size());
        requireNonNull(shards).flush();
        return stored;
    }

    public Matrix matrix() {

        return new Matrix(
                rankTable().all(),
                List.copyOf(series),
                switches,
                List.copyOf(steps),
                classes.all(),
                retests,
                List.copyOf(sizeLimits),
                soak,
                List.copyOf(stepSeconds),
                List.copyOf(notes),
                0);
    }

    /** Whether the hosts of the ranks are known yet. */
    public boolean hasRanks() {
        return rankTable != null;
    }

    public void retested(List<Retest> all) {
        retests = all;
    }

    public void note(String text) {
        if (notes.size() < MOST_NOTES) {
            notes.add(text);
        }
    }

    /** Records a diagnosis, if the ranks were ever known, and saves the result for the last time. */
    public Result finish(Function<Matrix, Diagnosis> diagnose) {
        if (shards != null) {
            shards.flush();
            Diagnosis diagnosis = diagnose.apply(matrix());
            diagnosis.notes(matrix()).forEach(notes::add);
            recording.judged(diagnosis.findings(matrix()), diagnosis.review(matrix()));
        }
        recording.finish();
        return save();
    }

    @Override
    public void close() {
        if (shards != null) {
            shards.close();
        }
    }

    public JobFrame frame() {
        return frame;
    }

    Path path() {
        return folder.path();
    }

    /** The pass that is being measured, from 1. */
    int pass() {
        return soak == null ? 1 : soak.passes() + 1;
    }

    Optional<Matrix.Soak> soak() {
        return Optional.ofNullable(soak);
    }

    void soaked(Matrix.Soak soFar) {
        soak = soFar;
    }

    void add(Matrix.SizeLimit limit) {
        sizeLimits.add(limit);
    }

    RankTable rankTable() {
        return requireNonNull(rankTable);
    }

    Series series(int index) {
        return series.get(index);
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
        jobFromNs = System.nanoTime();
        save();
    }

    /** Adds a pair that has no figures. */
    void add(int index, Pair pair, int step, Cell.State state) {
        add(Cell.without(index, pair.src(), pair.dst(), step, state)
                .in(new Cell.Context(pass(), System.currentTimeMillis(), 0, 0)));
    }

    void add(Cell cell) {

        requireNonNull(shards).add(cell);
    }

    void add(ClassSum samples) {
        classes.add(samples);
    }

    LinkClasses linkClasses() {
        return requireNonNull(linkClasses);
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

    void timed(double seconds) {
        stepSeconds.add(seconds);
    }

    /** The pairs of the next pass will replace those of the last, so its sums go. A soak keeps the samples of all. */
    void forgetPass() {
        steps.clear();
        stepSeconds.clear();
        retests = List.of();
        if (soak == null) {
            classes.clear();
        }
    }

    Result save() {
        long startNs = System.nanoTime();
        Result result = recording.result();
        if (shards != null) {
            shards.flush();
            result = result.withMatrix(matrix());
        }
        folder.save(result);
        long gapNs = Math.max(LEAST_SAVE_GAP_NS, Math.min(MOST_SAVE_GAP_NS, 2 * (startNs - jobFromNs)));
        nextSaveNs = System.nanoTime() + Math.max(gapNs, WORK_PER_SAVE * (System.nanoTime() - startNs));
        return result;
    }
}
