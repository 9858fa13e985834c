package org.linkgauge.internal.measure.linktest;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.sion.LinkTestWriter;
import org.linkgauge.internal.format.sion.SionLayout;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.Rank;

/** Writes a SION file under another name, and renames it when it is whole, so that an older one is never half lost. */
public final class SionOutput {
    /** So many parts are on their way at once. */
    private static final int BATCH = 256;

    private SionOutput() {}

    /** Has a rank write one part into a file that exists. */
    @SuppressWarnings("ArrayRecordComponent") // Commands are never compared or shared.
    record WritePart(String file, long offset, byte[] bytes) implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            try (FileChannel out = FileChannel.open(Path.of(file), StandardOpenOption.WRITE)) {
                Channels.newOutputStream(out.position(offset)).write(bytes);
            } catch (IOException e) {
                throw new RunFailure(
                        "cannot write " + file + ": " + RunFailure.explain(e)
                                + "; --parallel-sion-file needs a folder that all ranks share",
                        e);
            }
        }
    }

    /** Fails now, and not after the measurement. */
    public static void requireWritable(Path file) {
        try {
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                throw new IOException("it is not a plain file");
            }
            Files.delete(Files.createFile(TextFiles.draftOf(file)));
        } catch (IOException e) {
            throw new UsageException(
                    "cannot write " + file + ": " + RunFailure.explain(e) + "; name another file with --output", e);
        }
    }

    /** With a job, its ranks write the tasks' parts at the same time. */
    public static void write(Path file, LinkTestWriter writer, @Nullable Job job) {
        Path draft = TextFiles.draftOf(file);
        String name = String.valueOf(file.getFileName());
        try {
            try {
                if (job == null) {
                    try (OutputStream out = Files.newOutputStream(draft)) {
                        writer.write(name, out);
                    }
                } else {
                    writeThroughRanks(draft, name, writer, job);
                }
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw new RunFailure("cannot write " + file + ": " + RunFailure.explain(e), e);
        }
    }

    /** The parts of lost ranks are written by others. */
    private static void writeThroughRanks(Path draft, String name, LinkTestWriter writer, Job job) throws IOException {
        SionLayout layout = writer.layout();
        try (FileChannel out = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            Channels.newOutputStream(out).write(layout.header(name));
            Channels.newOutputStream(out.position(layout.footerOffset())).write(layout.footer());
        }
        int ranks = job.ranks().size();
        for (int first = 0; first < layout.tasks(); first += BATCH) {
            IntStream.range(first, Math.min(layout.tasks(), first + BATCH))
                    .mapToObj(task -> job.send(
                            task % ranks, new WritePart(draft.toString(), layout.offsetOf(task), writer.data(task))))
                    .toList()
                    .forEach(job::await);
        }
    }
}
