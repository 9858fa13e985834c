package org.linkgauge.internal.measure.record;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;

/** Keeps other runs out of a result's folder. The kernel frees it when the process ends, however that happens. */
final class FolderLock implements AutoCloseable {
    private final Path file;
    private final FileChannel channel;

    /** Fails with a UsageException if another run has the folder. */
    FolderLock(Path folder) {
        file = folder.resolve(".lock");
        try {
            channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            // A run that has just ended takes its file with it.
            if (!acquire() || !Files.exists(file)) {
                channel.close();
                throw new UsageException(
                        folder
                                + " is in use by a run that is still going on; wait for it to end, or name another folder with --out");
            }
        } catch (IOException e) {
            throw new UsageException("cannot write to " + folder + ": " + RunFailure.explain(e), e);
        }
    }

    @Override
    public void close() {
        if (!channel.isOpen()) {
            return;
        }
        try (channel) {
            file.toFile().delete();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean acquire() {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException ofThisProcess) {
            return false;
        } catch (IOException noLocks) {
            // Lustre has none unless it is mounted with flock, and a run there is still worth having.
            return true;
        }
    }
}
