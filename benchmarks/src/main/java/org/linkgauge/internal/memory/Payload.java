package org.linkgauge.internal.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.Optional;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a rank sends. They depend on the sender and on the position, so that data that is missing, shifted or
 * from the wrong rank does not pass.
 */
public final class Payload {
    private static final int BLOCK_BYTES = 1 << 16;
    private static final int STAMP_EVERY = 512;
    private static final byte[] ZEROS = new byte[BLOCK_BYTES];

    private final ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final long seed;
    private final boolean neverRepeats;

    /** The first wrong byte of a buffer. */
    public record Damage(long offset, int expected, int actual) {
        public String describe() {
            return String.format(Locale.ROOT, "byte %d is 0x%02x, not 0x%02x", offset, actual, expected);
        }
    }

    public Payload(int sender) {
        this(sender, null);
    }

    /** With a seed, every block is random by itself, which takes longer to make and to check. */
    public Payload(int sender, @Nullable Long randomSeed) {
        SplittableRandom random = new SplittableRandom(sender);
        neverRepeats = randomSeed != null;
        seed = random.nextLong() ^ (randomSeed == null ? 0 : new SplittableRandom(randomSeed).nextLong());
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
        return check(buffer, 0, buffer.size());
    }

    /** Fills a part of a buffer with zeros, which no payload holds. */
    public static void erase(Buffer buffer, long from, long to) {
        for (long offset = from; offset < to; offset += BLOCK_BYTES) {
            buffer.write(offset, ByteBuffer.wrap(ZEROS, 0, (int) Math.min(BLOCK_BYTES, to - offset)));
        }
    }

    /** Checks the bytes from one offset up to another. */
    public Optional<Damage> check(Buffer buffer, long from, long to) {
        ByteBuffer actual = ByteBuffer.allocate((int) Math.min(BLOCK_BYTES, to - from));
        for (long offset = from; offset < to; offset += BLOCK_BYTES - offset % BLOCK_BYTES) {
            int skipped = (int) (offset % BLOCK_BYTES);
            ByteBuffer expected =
                    blockAt(offset - skipped, to).position(skipped).slice();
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
        int length = (int) Math.min(BLOCK_BYTES, size - offset);
        SplittableRandom random = new SplittableRandom(seed + offset);
        for (int at = 0; at < length; at += neverRepeats ? Long.BYTES : STAMP_EVERY) {
            block.putLong(at, nonZero(neverRepeats ? random.nextLong() : seed + (offset + at) * 0x9E3779B97F4A7C15L));
        }
        return block.limit(length);
    }

    /** No byte is 0, as a receive buffer starts out. */
    private static long nonZero(long bytes) {
        return bytes | 0x0101010101010101L;
    }
}
