package org.linkgauge.internal.format;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.linkgauge.internal.common.TextFiles;

/** Output that is ready to be written. It may be too large to hold, so it is written piece by piece. */
public sealed interface Document {
    non-sealed interface Text extends Document, TextFiles.Content {}

    non-sealed interface Bytes extends Document {
        void writeTo(Path file, OutputStream out) throws IOException;
    }

    static Text of(String text) {
        return out -> out.write(text);
    }
}
