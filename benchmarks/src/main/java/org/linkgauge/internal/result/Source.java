package org.linkgauge.internal.result;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One stored measurement.
 *
 * @param name its label, or else its path as the user gave it
 * @param started null if the file does not say
 * @param environment what it ran on and with, by the name of each fact
 * @param notes what a reader of its figures should know
 * @param result the full record, if the file is ours or LinkTest's
 * @param pairs the cells of its matrix, if it is one
 */
public record Source(
        String name,
        Kind kind,
        @Nullable Instant started,
        Map<String, String> environment,
        List<Entry> entries,
        List<String> notes,
        @Nullable Result result,
        @Nullable Pairs pairs) {

    /** The tool that wrote it. */
    public enum Kind {
        LINKGAUGE,
        JMH,
        OSU,
        SION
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
                Kind.LINKGAUGE,
                Instant.parse(result.started()),
                Environment.of(result),
                result.points().stream().map(Entry::of).toList(),
                notes,
                result,
                matrix == null ? null : new Shards(folder, matrix.ranks().size()));
    }

    public Optional<Matrix> matrix() {
        return Optional.ofNullable(result).map(Result::matrix);
    }

    /** The cells that a rank started in one series of its matrix. */
    public List<Cell> row(int series, int src) {
        return requireNonNull(pairs).row(series, src);
    }

    public List<Finding> findings() {
        return result == null ? List.of() : result.findings();
    }

    /** Its measured points, sweep by sweep, each in order of size. */
    public Collection<List<Entry>> sweeps() {
        Map<PointKey, List<Entry>> sweeps = new LinkedHashMap<>();
        entries.stream()
                .filter(entry -> entry.overall() != null)
                .forEach(entry -> sweeps.computeIfAbsent(entry.key().sweep(), key -> new ArrayList<>())
                        .add(entry));
        sweeps.values()
                .forEach(sweep ->
                        sweep.sort(Comparator.comparingLong(entry -> entry.key().sizeBytes())));
        return sweeps.values();
    }

    /** The same with only some of its points, and of its matrix's series. */
    public Source only(Predicate<PointKey> wanted) {
        List<Entry> kept =
                entries.stream().filter(entry -> wanted.test(entry.key())).toList();
        Matrix matrix = matrix().orElse(null);
        if (result == null || matrix == null) {
            return new Source(name, kind, started, environment, kept, notes, result, pairs);
        }
        List<Series> series =
                matrix.series().stream().filter(it -> wanted.test(it.key())).toList();
        List<Matrix.Retest> retests = new ArrayList<>();
        for (Matrix.Retest it : matrix.retests()) {
            int index = series.indexOf(matrix.series().get(it.series()));
            if (index >= 0) {
                retests.add(new Matrix.Retest(
                        index, it.src(), it.dst(), it.firstNs(), it.aloneNs(), it.controlNs(), it.samples()));
            }
        }
        Result narrowed = result.withMatrix(Matrix.of(matrix.ranks(), series).withRetests(retests), findings());
        Pairs renumbered = (index, src) -> row(matrix.series().indexOf(series.get(index)), src);
        return new Source(name, kind, started, environment, kept, notes, narrowed, renumbered);
    }

    public Source named(String other) {
        return new Source(other, kind, started, environment, entries, notes, result, pairs);
    }
}
