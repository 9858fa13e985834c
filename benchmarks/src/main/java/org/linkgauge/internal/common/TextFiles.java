package org.linkgauge.internal.common;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/** Reads the text files that users write, and writes ours so that a reader never sees half of one. */
public final class TextFiles {
    private static final long MAX_INPUT_BYTES = 256L << 20;

    private TextFiles() {}

    /** Reads UTF-8 text without its byte-order mark; {@code what} is a noun for the message, such as "profile". */
    public static String read(String what, Path file) {
        String cannot = "cannot read the " + what + " " + file + ": ";
        try (InputStream in = Files.newInputStream(file)) {
            // A pipe has no size, so it is read up to the limit.
            boolean large = Files.size(file) > MAX_INPUT_BYTES;
            byte[] bytes = in.readNBytes(large ? 0 : Math.toIntExact(MAX_INPUT_BYTES + 1));
            if (large || bytes.length > MAX_INPUT_BYTES) {
                throw new UsageException(cannot + "it is larger than " + Sizes.format(MAX_INPUT_BYTES));
            }
            String text = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new UsageException(cannot + "it is not UTF-8 text; save it as UTF-8", e);
        } catch (IOException e) {
            throw new UsageException(cannot + RunFailure.explain(e), e);
        }
    }

    /** Reads a text file that is packed in the jar. */
    public static Optional<String> resource(String name) {
        try (InputStream in = TextFiles.class.getResourceAsStream("/" + name)) {
            return in == null ? Optional.empty() : Optional.of(new String(in.readAllBytes(), StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes the folder that {@code --out} names, if need be, and tries whether a file can be made in it. */
    public static Path writableFolder(Path folder) {
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            Files.delete(Files.createTempFile(folder, ".", null));
            return folder;
        } catch (IOException e) {
            throw new UsageException(
                    "cannot write to " + folder + ": " + RunFailure.explain(e) + "; name another folder with --out", e);
        }
    }

    /** Replaces a file in one step. If that fails, on a full disk say, the old content stays. */
    public static void writeAtomically(Path file, String text) {
        streamAtomically(file, out -> out.write(text));
    }

    /** A hidden name beside a file, under which it is written until it is whole. */
    public static Path draftOf(Path file) {
        return file.toAbsolutePath()
                .resolveSibling(
                        "." + file.getFileName() + "." + ProcessHandle.current().pid());
    }

    /** Text that is too long to be held at once. */
    public interface Content {
        void writeTo(Writer out) throws IOException;
    }

    /** The same, piece by piece. */
    public static void streamAtomically(Path file, Content content) {
        Path draft = draftOf(file);
        try {
            try {
                try (Writer out = Files.newBufferedWriter(draft)) {
                    content.writeTo(out);
                }
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException | UncheckedIOException e) {
            throw new RunFailure("cannot write " + file + ": " + RunFailure.explain(e), e);
        }
    }
}
