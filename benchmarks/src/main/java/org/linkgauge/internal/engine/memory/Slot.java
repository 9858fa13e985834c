package org.linkgauge.internal.engine.memory;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The place of one message in a buffer, and that message's number. */
public record Slot(Buffer buffer, long offset, long size, long message) {
    private static final int BLOCK_BYTES = 1 << 16;

    /** Empties it, so that what never comes cannot pass. */
    public void clear() {
        set(0, size, (byte) 0);
    }

    /** A copy of some bytes, which may lie before or after the message. */
    byte[] read(long from, int length) {
        byte[] bytes = new byte[length];
        buffer.read(offset + from, ByteBuffer.wrap(bytes));
        return bytes;
    }

    /** Sets some bytes, which may lie before or after the message, to one value. */
    void set(long from, long length, byte value) {
        byte[] block = new byte[(int) Math.min(BLOCK_BYTES, length)];
        Arrays.fill(block, value);
        for (long at = 0; at < length; at += BLOCK_BYTES) {
            buffer.write(offset + from + at, ByteBuffer.wrap(block, 0, (int) Math.min(BLOCK_BYTES, length - at)));
        }
    }

    /** How many bytes from a place on have one value, up to {@code most}. */
    long run(long from, long most, byte value) {
        byte[] block = new byte[(int) Math.min(BLOCK_BYTES, most)];
        Arrays.fill(block, value);
        for (long at = 0; at < most; at += BLOCK_BYTES) {
            int length = (int) Math.min(BLOCK_BYTES, most - at);
            int other = Arrays.mismatch(read(from + at, length), 0, length, block, 0, length);
            if (other >= 0) {
                return at + other;
            }
        }
        return most;
    }
}
