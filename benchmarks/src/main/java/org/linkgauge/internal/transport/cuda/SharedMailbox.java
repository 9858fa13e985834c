package org.linkgauge.internal.transport.cuda;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.linkgauge.internal.common.RunFailure;

/** A mailbox between the processes of one host. Its files go as soon as both ends have them, so a crash leaves none. */
final class SharedMailbox extends Mailbox {
    private final ByteBuffer inbox;
    private final ByteBuffer outbox;

    /** One rank's ring, and the name by which its peer opens it. */
    record Inbox(ByteBuffer ring, Path file) {
        static Inbox create() {
            try {
                Path file = Files.createTempFile(Path.of("/dev/shm"), "linkgauge-", "");
                return new Inbox(map(file), file);
            } catch (IOException e) {
                throw new RunFailure("cannot create a file in /dev/shm: " + RunFailure.explain(e), e);
            }
        }

        /** For a ring that no peer will open. */
        void unlink() {
            try {
                Files.deleteIfExists(file);
            } catch (IOException e) {
                throw new RunFailure("cannot delete " + file + ": " + RunFailure.explain(e), e);
            }
        }
    }

    SharedMailbox(Inbox own, Path theirs) throws IOException {
        inbox = own.ring();
        outbox = map(theirs);
        Files.delete(theirs);
    }

    @Override
    void write(int offset, long number, long[] note) {
        for (int word = 0; word < WORDS; word++) {
            WORD.set(outbox, offset + (1 + word) * Long.BYTES, note[word]);
        }
        WORD.setRelease(outbox, offset, number);
    }

    @Override
    boolean read(int offset, long number, long[] note) {
        return readIn(inbox, offset, number, note);
    }

    /** The collector unmaps the rings. */
    @Override
    public void close() {}

    private static ByteBuffer map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
        }
    }
}
