package org.linkgauge.internal.cli;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.registry.Sources;
import org.linkgauge.internal.result.Shards;

/** Where a command's document goes: standard output, or the file of {@code --out}. */
final class Output {
    static final Setting<Path> FILE =
            Setting.of("out", "FILE", "Write to this file, not to standard output.", Path::of);

    private Output() {}

    static void write(Invocation invocation, Document document) {
        Optional<Path> file = invocation.find(FILE);
        if (file.isPresent()) {
            toFile(invocation, file.get(), document);
            return;
        }
        if (!(document instanceof Document.Text text)) {
            throw new UsageException("this format is binary; name a file with --out");
        }
        try {
            text.writeTo(invocation.out());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (invocation.out().checkError()) {
            throw new RunFailure("cannot write to standard output: its disk is full, or its reader has gone");
        }
    }

    /** Never writes over a measurement: neither one that is being read, nor any run's record or pairs. */
    static void toFile(Invocation invocation, Path file, Document document) {
        Path target = Sources.real(file);
        boolean read =
                Sources.files(invocation.operands()).stream().map(Sources::real).anyMatch(target::equals);
        boolean stored =
                target.endsWith("result.json") || target.resolveSibling("").endsWith(Shards.FOLDER);
        if (Files.isDirectory(file)) {
            throw new UsageException(file + " is a folder; name a file with --out");
        }
        if (read || (stored && Files.exists(file))) {
            throw new UsageException(file + " holds a measurement; name another file with --out");
        }
        // A reader such as node_exporter must never see half a file. A device or a pipe cannot be replaced.
        boolean replace = !Files.exists(file)
                || (!file.startsWith("/dev")
                        && Files.isRegularFile(target)
                        && Files.isWritable(target.toAbsolutePath().resolveSibling(".")));
        Path draft = replace ? TextFiles.draftOf(target) : file;
        OutputStream opened;
        try {
            opened = Files.newOutputStream(draft);
        } catch (IOException e) {
            throw new UsageException("cannot write " + file + ": " + RunFailure.explain(e), e);
        }
        try {
            try (OutputStream out = new BufferedOutputStream(opened, 1 << 16)) {
                if (document instanceof Document.Text text) {
                    Writer writer = new OutputStreamWriter(out, StandardCharsets.UTF_8);
                    text.writeTo(writer);
                    writer.flush();
                } else {
                    ((Document.Bytes) document).writeTo(file, out);
                }
            }
            if (replace) {
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException | UncheckedIOException e) {
            throw new RunFailure("cannot write " + file + ": " + RunFailure.explain(e), e);
        } finally {
            if (replace) {
                draft.toFile().delete();
            }
        }
    }
}
