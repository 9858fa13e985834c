package org.linkgauge.internal.engine.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/**
 * The data of a reduction. Terms are small whole numbers above 0, which depend on rank and place, so a sum is exact in
 * any order, and misses no rank unnoticed.
 *
 * @param round makes the terms differ from those of the operation before
 */
public record Floats(int ranks, long round) {
    private static final int BLOCK_BYTES = 1 << 16;

    /** A float holds whole numbers up to 2^24, so with terms up to 16 the sum of 2^20 ranks is exact. */
    private static final int TERM_BITS = 4;

    public void fill(Buffer input, int rank) {
        float[] terms = sums(rank, rank + 1);
        for (long offset = 0; offset < input.size(); offset += BLOCK_BYTES) {
            input.write(offset, block(offset, Math.min(BLOCK_BYTES, input.size() - offset), terms));
        }
    }

    /** The output holds the sums from the place {@code firstByte} of the inputs on. */
    public Optional<Damage> check(Buffer output, long firstByte) {
        float[] sums = sums(0, ranks);
        for (long offset = 0; offset < output.size(); offset += BLOCK_BYTES) {
            ByteBuffer expected = block(firstByte + offset, Math.min(BLOCK_BYTES, output.size() - offset), sums);
            ByteBuffer actual = ByteBuffer.allocate(expected.remaining());
            output.read(offset, actual);
            int at = expected.mismatch(actual.flip());
            if (at >= 0) {
                return Optional.of(new Damage(
                        Damage.Kind.ALTERED,
                        offset + at,
                        Byte.toUnsignedInt(expected.get(at)),
                        Byte.toUnsignedInt(actual.get(at)),
                        "the result is not that of all ranks' inputs"));
            }
        }
        return Optional.empty();
    }

    /** A term depends on its place only through a number of a few bits, so there are few different sums. */
    private static float[] sums(int fromRank, int toRank) {
        float[] sums = new float[1 << TERM_BITS];
        for (int shift = 0; shift < sums.length; shift++) {
            for (int rank = fromRank; rank < toRank; rank++) {
                sums[shift] += 1 + scramble(((rank + 1L) << TERM_BITS) + shift);
            }
        }
        return sums;
    }

    private static int scramble(long number) {
        long mixed = number * 0x9E3779B97F4A7C15L;
        return (int) (((mixed ^ (mixed >>> 32)) * 0xBF58476D1CE4E5B9L) >>> (Long.SIZE - TERM_BITS));
    }

    private ByteBuffer block(long offset, long bytes, float[] values) {
        ByteBuffer block = ByteBuffer.allocate((int) bytes).order(ByteOrder.nativeOrder());
        for (long index = offset / Float.BYTES; block.hasRemaining(); index++) {
            block.putFloat(values[Math.floorMod(scramble(index) + round, values.length)]);
        }
        return block.flip();
    }
}
