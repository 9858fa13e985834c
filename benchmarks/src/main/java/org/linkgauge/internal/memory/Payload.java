package org.linkgauge.internal.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * The bytes that a rank sends. They depend on the sender and on the position, so that data that is missing, shifted or
 * from the wrong rank does not pass.
 */
public final class Payload {
    private static final int BLOCK_BYTES = 1 << 16;
    private static final int STAMP_EVERY = 512;

    private final ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final long seed;

    /** The first wrong byte of a buffer. */
    public record Damage(long offset, int expected, int actual) {}

    public Payload(int sender) {
        SplittableRandom random = new SplittableRandom(sender);
        seed = random.nextLong();
        while (block.hasRemaining()) {
            block.putLong(nonZero(random.nextLong()));
        }
    }

    public void fill(Buffer buffer) {
        for (long offset = 0; offset < buffer.size(); offset += BLOCK_BYTES) {
            buffer.write(offset, blockAt(offset, buffer.size()));
        }
    }

    public Optional<Damage> check(Buffer buffer) {
        ByteBuffer actual = ByteBuffer.allocate(BLOCK_BYTES);
        for (long offset = 0; offset < buffer.size(); offset += BLOCK_BYTES) {
            ByteBuffer expected = blockAt(offset, buffer.size());
            buffer.read(offset, actual.clear().limit(expected.remaining()));
            int at = expected.mismatch(actual.flip());
            if (at >= 0) {
                return Optional.of(new Damage(
                        offset + at, Byte.toUnsignedInt(expected.get(at)), Byte.toUnsignedInt(actual.get(at))));
            }
        }
        return Optional.empty();
    }

    /** One random block, stamped with its position: gigabytes are then made and compared at the speed of a copy. */
    private ByteBuffer blockAt(long offset, long size) {
        block.clear();
        for (int at = 0; at < BLOCK_BYTES; at += STAMP_EVERY) {
            block.putLong(at, nonZero(seed + (offset + at) * 0x9E3779B97F4A7C15L));
        }
        return block.limit((int) Math.min(BLOCK_BYTES, size - offset));
    }

    /** No byte is 0, as a receive buffer starts out. */
    private static long nonZero(long bytes) {
        return bytes | 0x0101010101010101L;
    }
}
