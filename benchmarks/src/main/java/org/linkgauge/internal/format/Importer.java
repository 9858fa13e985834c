package org.linkgauge.internal.format;

import org.linkgauge.internal.result.Source;

/** Reads one format into a result. */
public interface Importer {
    /** Whether the file is of this format, by its content. */
    boolean recognizes(InputFile file);

    /** Throws a UsageException that says what is wrong with the file, if it cannot be used. */
    Source read(InputFile file);
}
