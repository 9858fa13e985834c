package org.linkgauge.internal.result;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A result as it was found on disk: ours, or one that an importer made of another tool's file.
 *
 * @param name its label, or else its path as the user gave it
 * @param pairs the points of its matrix, which stay on disk
 */
public record Source(String name, Result result, Pairs pairs, Origin origin) {

    /**
     * Where a result comes from.
     *
     * @param tool {@link #OURS}, or the name of the format that it was imported from
     * @param environment what it ran on and with, by the name of each fact
     * @param notes what a reader of its figures should know
     * @param rounding the most by which printing can have changed a point's figure, as a share of it
     */
    public record Origin(
            String tool, Map<String, String> environment, List<String> notes, Map<PointKey, Double> rounding) {
        public static final String OURS = "linkgauge";

        public Origin(String tool, Map<String, String> environment, List<String> notes) {
            this(tool, environment, notes, Map.of());
        }
    }

    /** A result of ours; its folder names it if it has no label. */
    public static Source of(Path folder, Result result) {
        return of(folder.toString(), folder, result);
    }

    public static Source of(String place, Path folder, Result result) {
        Matrix matrix = result.matrix();
        List<String> notes = new ArrayList<>();
        if (result.state() == Result.State.RUNNING) {
            notes.add("the run had not finished: it was killed, or still goes on");
        }
        result.failures().forEach(failure -> notes.add("the run failed: " + failure));
        return new Source(
                result.label().isBlank() ? place : result.label(),
                result,
                matrix == null ? Pairs.NONE : new Shards(folder, matrix.ranks().size()),
                new Origin(Origin.OURS, Environment.of(result), notes));
    }

    /** The points of another tool's file. */
    public static Source imported(String name, List<Point> points, Origin origin) {
        return new Source(name, Result.imported(origin.tool(), "", Instant.EPOCH, points, null), Pairs.NONE, origin);
    }

    public boolean ours() {
        return origin.tool().equals(Origin.OURS);
    }

    /** Null if the file does not say. */
    public @Nullable Instant started() {
        return ours() ? Instant.parse(result.started()) : null;
    }

    public Map<String, String> environment() {
        return origin.environment();
    }

    public List<String> notes() {
        return origin.notes();
    }

    public List<Point> points() {
        return result.points();
    }

    public List<Finding> findings() {
        return result.findings();
    }

    public Optional<Matrix> matrix() {
        return Optional.ofNullable(result.matrix());
    }

    /** The points of one series of its matrix. They are read from disk a row at a time. */
    public Iterable<Point> links(int series) {
        Matrix matrix = matrix().orElseThrow();
        return () -> matrix.ranks().stream()
                .flatMap(src -> pairs.row(series, src.rank()).stream())
                .map(cell -> cell.point(matrix))
                .iterator();
    }

    /** Its measured points, sweep by sweep, each in order of size. */
    public List<List<Point>> sweeps() {
        return Point.sweeps(points().stream()
                        .filter(point -> point.figures() != null)
                        .toList())
                .stream()
                .map(sweep -> sweep.stream()
                        .sorted(Comparator.comparingLong(point -> point.key().sizeBytes()))
                        .toList())
                .toList();
    }

    /** The same with only some of its points, and of its matrix's series. */
    public Source only(Predicate<PointKey> wanted) {
        Result fewer = result.withPoints(
                points().stream().filter(point -> wanted.test(point.key())).toList());
        Matrix matrix = result.matrix();
        if (matrix == null) {
            return new Source(name, fewer, pairs, origin);
        }
        List<Series> kept =
                matrix.series().stream().filter(it -> wanted.test(it.key())).toList();
        Pairs renumbered = (index, src) -> pairs.row(matrix.series().indexOf(kept.get(index)), src).stream()
                .map(cell -> cell.inSeries(index))
                .toList();
        return new Source(name, fewer.withMatrix(matrix.only(kept)), renumbered, origin);
    }

    public Source noting(List<String> more) {
        return new Source(
                name,
                result,
                pairs,
                new Origin(
                        origin.tool,
                        origin.environment,
                        Stream.concat(origin.notes.stream(), more.stream())
                                .distinct()
                                .toList(),
                        origin.rounding));
    }

    /** The same with each point changed, which may be to another key. */
    public Source mapped(UnaryOperator<Point> change) {
        Map<PointKey, Double> rounding = new HashMap<>();
        List<Point> changed = points().stream().map(change).toList();
        IntStream.range(0, changed.size())
                .forEach(at -> rounding.put(
                        changed.get(at).key(),
                        origin.rounding.getOrDefault(points().get(at).key(), 0.0)));
        return new Source(
                name,
                result.withPoints(changed),
                pairs,
                new Origin(origin.tool, origin.environment, origin.notes, rounding));
    }

    public Source named(String other) {
        return new Source(other, result, pairs, origin);
    }
}
