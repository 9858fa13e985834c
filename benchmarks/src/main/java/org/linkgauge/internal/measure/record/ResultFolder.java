package org.linkgauge.internal.measure.record;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.csv.PairsCsv;
import org.linkgauge.internal.format.csv.SummaryCsv;
import org.linkgauge.internal.format.html.HtmlReport;
import org.linkgauge.internal.format.jmh.JmhJson;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.ShardWriter;
import org.linkgauge.internal.result.Shards;
import org.linkgauge.internal.result.Source;

/** The folder of one run's files. */
public final class ResultFolder {
    private static final String RECORD = "result.json";
    private static final DateTimeFormatter NAME = DateTimeFormatter.ofPattern("uuuu-MM-dd-HHmmss", Locale.ROOT);
    private static final long DERIVE_EVERY_NS = TimeUnit.SECONDS.toNanos(5);

    private final Path folder;
    private final List<String> log = new ArrayList<>();
    private final Rescue rescue = new Rescue();
    private final RunningJson running = new RunningJson();
    private boolean scratch;
    private long derivedNs = System.nanoTime();

    private ResultFolder(Path folder) {
        this.folder = folder;
    }

    /** Makes the folder asked for, or with null a new one under {@code results}. It never replaces a result. */
    public static ResultFolder create(@Nullable Path asked) {
        Path folder = asked != null
                ? asked
                : Path.of(
                        "results",
                        NAME.format(LocalDateTime.now(ZoneId.systemDefault())) + "-"
                                + ProcessHandle.current().pid());
        if (Files.exists(folder.resolve(RECORD)) || Files.exists(folder.resolve(Shards.FOLDER))) {
            throw new UsageException(folder + " already holds a result; name another folder with --out, or remove it");
        }
        return new ResultFolder(TextFiles.writableFolder(folder));
    }

    /** The folder of a run that is to go on. */
    public static ResultFolder reopen(Path folder) {
        ResultFolder reopened = new ResultFolder(folder);
        Proc.read(folder.resolve("ranks.log").toString()).ifPresent(reopened.log::add);
        return reopened;
    }

    /** A hidden folder in the working directory, for a run that keeps no result: see {@link #deleteIfScratch}. */
    public static ResultFolder scratch() {
        Path parent = Path.of(Files.isWritable(Path.of(".")) ? "." : System.getProperty("java.io.tmpdir"));
        try {
            ResultFolder made = new ResultFolder(Files.createTempDirectory(parent, ".linkgauge-"));
            made.scratch = true;
            return made;
        } catch (IOException e) {
            throw new UsageException(
                    "cannot write to " + parent + ": " + RunFailure.explain(e) + "; name a folder with --out", e);
        }
    }

    public void deleteIfScratch() {
        if (scratch) {
            try (Stream<Path> files = Files.walk(folder)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            } catch (IOException e) {
                throw new RunFailure("cannot remove " + folder + ": " + RunFailure.explain(e), e);
            }
        }
    }

    public Path path() {
        return folder;
    }

    /** Writes the record. The files that derive from it follow every few seconds, and the report at the end. */
    public void save(Result result) {
        if (scratch) {
            return;
        }
        Matrix matrix = result.matrix();
        if (matrix == null) {
            rescue.write(folder.resolve(RECORD), render(result));
        } else {
            // A copy elsewhere would be of no use without the pairs.
            Matrix counted =
                    matrix.withRecords(new Shards(folder, matrix.ranks().size()).records());
            TextFiles.writeAtomically(folder.resolve(RECORD), render(result.withMatrix(counted, result.findings())));
        }
        if (result.state() != Result.State.RUNNING || System.nanoTime() - derivedNs > DERIVE_EVERY_NS) {
            saveSummary(result);
            TextFiles.writeAtomically(folder.resolve("jmh.json"), JmhJson.render(result));
            derivedNs = System.nanoTime();
        }
        if (result.state() != Result.State.RUNNING) {
            TextFiles.writeAtomically(
                    folder.resolve(HtmlReport.FILE), HtmlReport.render(List.of(Source.of(folder, result)), List.of()));
        }
    }

    private String render(Result result) {
        return result.state() == Result.State.RUNNING ? running.render(result) : Json.pretty(result);
    }

    /** Saves a matrix whose pairs are elsewhere. */
    public void saveCopy(Result result, Pairs pairs) {
        Matrix matrix = requireNonNull(result.matrix());
        try (ShardWriter shards = new ShardWriter(folder, matrix.ranks().size())) {
            for (int series = 0; series < matrix.series().size(); series++) {
                for (Endpoint rank : matrix.ranks()) {
                    pairs.row(series, rank.rank()).forEach(shards::add);
                }
            }
        }
        save(result);
    }

    /** That of a matrix takes long, so it is written once, at the end, and not at all if it would be huge. */
    private void saveSummary(Result result) {
        Path file = folder.resolve("summary.csv");
        Matrix matrix = result.matrix();
        if (matrix == null) {
            TextFiles.writeAtomically(file, SummaryCsv.render(result));
            return;
        }
        Shards shards = new Shards(folder, matrix.ranks().size());
        if (result.state() != Result.State.RUNNING && shards.records() <= PairsCsv.MOST_SUMMARY_ROWS) {
            TextFiles.streamAtomically(file, out -> PairsCsv.write(result, matrix, shards, out));
        }
    }

    /** Keeps what a job's processes printed. */
    public void log(List<String> lines) {
        if (log.addAll(lines)) {
            TextFiles.writeAtomically(folder.resolve("ranks.log"), String.join("\n", log) + "\n");
        }
    }

    /** The file of what the ranks printed, if they printed anything. */
    public Optional<Path> logFile() {
        return log.isEmpty() ? Optional.empty() : Optional.of(folder.resolve("ranks.log"));
    }
}
