package org.linkgauge.internal.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.export.JmhJson;
import org.linkgauge.internal.export.SummaryCsv;
import org.linkgauge.internal.input.Source;
import org.linkgauge.internal.report.HtmlReport;
import org.linkgauge.internal.result.Result;

/** The folder of one run's files. */
public final class ResultFolder {
    private static final String RECORD = "result.json";
    private static final DateTimeFormatter NAME = DateTimeFormatter.ofPattern("uuuu-MM-dd-HHmmss", Locale.ROOT);
    private static final long DERIVE_EVERY_NS = TimeUnit.SECONDS.toNanos(5);

    private final Path folder;
    private final List<String> log = new ArrayList<>();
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
        if (Files.exists(folder.resolve(RECORD))) {
            throw new UsageException(folder + " already holds a result; name another folder with --out, or remove it");
        }
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            Files.delete(Files.createTempFile(folder, ".", null));
        } catch (IOException e) {
            throw new UsageException(
                    "cannot write to " + folder + ": " + RunFailure.explain(e) + "; name another folder with --out", e);
        }
        return new ResultFolder(folder);
    }

    public Path path() {
        return folder;
    }

    /** Writes the record. The files that derive from it follow every few seconds, and the report at the end. */
    public void save(Result result) {
        TextFiles.writeAtomically(folder.resolve(RECORD), Json.pretty(result));
        if (result.state() != Result.State.RUNNING || System.nanoTime() - derivedNs > DERIVE_EVERY_NS) {
            TextFiles.writeAtomically(folder.resolve("summary.csv"), SummaryCsv.render(result));
            TextFiles.writeAtomically(folder.resolve("jmh.json"), JmhJson.render(result));
            derivedNs = System.nanoTime();
        }
        if (result.state() != Result.State.RUNNING) {
            TextFiles.writeAtomically(
                    folder.resolve(HtmlReport.FILE), HtmlReport.render(List.of(Source.of(folder, result)), List.of()));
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
