package org.linkgauge.internal.measure.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.TextFiles;

/** Writes a record, and keeps it in the folder for temporary files once its own disk is full or gone. */
final class Rescue {
    private @Nullable Path copy;

    /** The failure names the copy, if one could be made. */
    void write(Path file, String text) {
        try {
            TextFiles.writeAtomically(file, text);
        } catch (RunFailure refused) {
            try {
                if (copy == null) {
                    copy = Files.createTempDirectory("linkgauge-").resolve(file.getFileName());
                }
                TextFiles.writeAtomically(copy, text);
            } catch (IOException | RunFailure nowhere) {
                throw refused;
            }
            throw new RunFailure(refused.getMessage() + "; what was measured is in " + copy, refused);
        }
    }
}
