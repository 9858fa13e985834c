package org.linkgauge.internal.transport.cuda;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Notes of a few words between two ranks, in order. Each writes into a ring in the other's memory: a note, and then its
 * number, which the reader polls. Nothing holds a writer back, so no more than {@link #SLOTS} notes may be unread.
 */
abstract class Mailbox implements AutoCloseable {
    static final int SLOTS = 256;
    static final int WORDS = 15;
    static final int SLOT_BYTES = (1 + WORDS) * Long.BYTES;
    static final int BYTES = SLOTS * SLOT_BYTES;
    static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private long written;
    private long taken;

    final void put(long[] note) {
        write(offset(written), ++written, note);
    }

    /** Reads the next note, if it has come. */
    final boolean take(long[] note) {
        boolean there = read(offset(taken), taken + 1, note);
        taken += there ? 1 : 0;
        return there;
    }

    /** Writes a slot of the peer's ring. Its first word, the number, must show last. */
    abstract void write(int offset, long number, long[] note);

    /** Reads a slot of this rank's ring, if it has that number. */
    abstract boolean read(int offset, long number, long[] note);

    @Override
    public abstract void close();

    /** Reads a slot of a ring that the host can touch. */
    static boolean readIn(ByteBuffer ring, int offset, long number, long[] note) {
        if ((long) WORD.getAcquire(ring, offset) != number) {
            return false;
        }
        for (int word = 0; word < WORDS; word++) {
            note[word] = (long) WORD.get(ring, offset + (1 + word) * Long.BYTES);
        }
        return true;
    }

    private static int offset(long index) {
        return (int) (index % SLOTS) * SLOT_BYTES;
    }
}
