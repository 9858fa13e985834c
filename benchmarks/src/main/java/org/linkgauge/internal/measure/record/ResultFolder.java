package org.linkgauge.internal.measure.record;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.BoundedLog;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.csv.Csv;
import org.linkgauge.internal.format.html.HtmlReport;
import org.linkgauge.internal.format.jmh.JmhWriter;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.ShardWriter;
import org.linkgauge.internal.result.Shards;
import org.linkgauge.internal.result.Source;

/** The folder of one run's files. No other run can use it until it is closed. */
public final class ResultFolder implements AutoCloseable {
    /** A matrix with more rows gets no {@code summary.csv} unless it is exported. */
    private static final long MOST_SUMMARY_ROWS = 1_000_000;

    private static final int LOG_CHARACTERS = 1 << 20;
    private static final String RECORD = "result.json";
    private static final DateTimeFormatter NAME = DateTimeFormatter.ofPattern("uuuu-MM-dd-HHmmss", Locale.ROOT);
    private static final long DERIVE_EVERY_NS = TimeUnit.SECONDS.toNanos(5);

    private final Path folder;
    private final FolderLock lock;
    private final BoundedLog log = new BoundedLog(LOG_CHARACTERS);
    private final Rescue rescue = new Rescue();
    private final RunningJson running = new RunningJson();
    private boolean scratch;
    private long derivedNs = System.nanoTime();

    private ResultFolder(Path folder) {
        this.folder = folder;
        lock = new FolderLock(folder);
    }

    /** Makes the folder asked for, or with null a new one under {@code results}. It never replaces a result. */
    public static ResultFolder create(@Nullable Path asked) {
        Path folder = asked != null
                ? asked
                : Path.of(
                        "results",
                        NAME.format(LocalDateTime.now(ZoneId.systemDefault())) + "-"
                                + ProcessHandle.current().pid());
        ResultFolder made = new ResultFolder(TextFiles.writableFolder(folder));
        if (Files.exists(folder.resolve(RECORD)) || Files.exists(folder.resolve(Shards.FOLDER))) {
            made.close();
            throw new UsageException(folder + " already holds a result; name another folder with --out, or remove it");
        }
        return made;
    }

    /** The folder of a run that is to go on. */
    public static ResultFolder reopen(Path folder) {
        ResultFolder reopened = new ResultFolder(folder);
        Proc.read(folder.resolve("ranks.log").toString())
                .ifPresent(text -> text.lines().forEach(reopened.log::add));
        return reopened;
    }

    /** A hidden folder in the working directory, for a run that keeps no result. Closing removes it. */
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

    @Override
    public void close() {
        lock.close();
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

    /** Begins a result that is saved here after every change. */
    public JobFrame record(Recording.Heading heading) {
        return new JobFrame(new Recording(heading, this::save), this);
    }

    /** Writes the record. The files that derive from it follow every few seconds, and the report at the end. */
    public void save(Result result) {
        if (scratch) {
            return;
        }
        Matrix matrix = result.matrix();
        // A sweep's report takes as long as its other files together, and needs none of them.
        CompletableFuture<String> early = matrix == null && result.state() != Result.State.RUNNING
                ? CompletableFuture.supplyAsync(() -> report(result)).exceptionally(again -> null)
                : CompletableFuture.completedFuture(null);
        if (matrix == null) {
            rescue.write(folder.resolve(RECORD), render(result));
        } else {
            // A copy elsewhere would be of no use without the pairs.
            Matrix counted =
                    matrix.withRecords(new Shards(folder, matrix.ranks().size()).records(Result.FORMAT));
            TextFiles.writeAtomically(folder.resolve(RECORD), render(result.withMatrix(counted)));
        }
        if (result.state() != Result.State.RUNNING || System.nanoTime() - derivedNs > DERIVE_EVERY_NS) {
            saveSummary(result);
            TextFiles.writeAtomically(folder.resolve("jmh.json"), JmhWriter.render(result));
            derivedNs = System.nanoTime();
        }
        if (result.state() != Result.State.RUNNING) {
            TextFiles.writeAtomically(
                    folder.resolve(HtmlReport.FILE), Objects.requireNonNullElseGet(early.join(), () -> report(result)));
        }
    }

    private String report(Result result) {
        return HtmlReport.render(List.of(Source.of(folder, result)), List.of());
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
                    pairs.history(series, rank.rank(), shards::add);
                }
            }
        }
        save(result);
    }

    /** That of a matrix takes long, so it is written once, at the end, and not at all if it would be huge. */
    private void saveSummary(Result result) {
        Matrix matrix = result.matrix();
        long ranks = matrix == null ? 0 : matrix.ranks().size();
        if (matrix == null
                || (result.state() != Result.State.RUNNING
                        && Math.min(
                                        ranks * ranks * matrix.series().size(),
                                        new Shards(folder, matrix.ranks().size()).records(Result.FORMAT))
                                <= MOST_SUMMARY_ROWS)) {
            TextFiles.streamAtomically(
                    folder.resolve("summary.csv"), out -> Csv.write(List.of(Source.of(folder, result)), false, out));
        }
    }

    /** Keeps a file that a rank made. */
    public void keep(String path, byte[] content) {
        Path file = folder.resolve(path);
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            Files.write(file, content);
        } catch (IOException e) {
            throw new RunFailure("cannot write " + file + ": " + RunFailure.explain(e), e);
        }
    }

    /** Keeps what a job's processes printed. */
    public void log(List<String> lines) {
        lines.forEach(log::add);
        if (!lines.isEmpty()) {
            TextFiles.writeAtomically(folder.resolve("ranks.log"), String.join("\n", log.lines()) + "\n");
        }
    }

    /** The file of what the ranks printed, if they printed anything. */
    public Optional<Path> logFile() {
        return log.lines().isEmpty() ? Optional.empty() : Optional.of(folder.resolve("ranks.log"));
    }
}
