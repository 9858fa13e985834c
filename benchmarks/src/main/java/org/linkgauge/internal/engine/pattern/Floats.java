package org.linkgauge.internal.engine.pattern;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.linkgauge.internal.engine.link.Collective;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.Damage;

/**
 * The data of a collective on one rank. Inputs are small whole numbers above 0, which depend on rank and place, so a sum
 * is exact in any order, and misses no rank unnoticed.
 */
record Floats(Collective.Kind kind, int rank, int ranks, long sizeBytes) {
    private static final int BLOCK_BYTES = 1 << 16;

    /** A float holds whole numbers up to 2^24, so with terms up to 16 the sum of 2^20 ranks is exact. */
    private static final int TERM_BITS = 4;

    private interface Values {
        float at(long index);
    }

    long inputBytes() {
        return kind == Collective.Kind.ALL_GATHER ? sizeBytes / ranks : sizeBytes;
    }

    long outputBytes() {
        return kind == Collective.Kind.REDUCE_SCATTER ? sizeBytes / ranks : sizeBytes;
    }

    void fill(Buffer input) {
        for (long offset = 0; offset < input.size(); offset += BLOCK_BYTES) {
            input.write(offset, block(offset, input.size(), index -> term(rank, index)));
        }
    }

    Optional<Damage> check(Buffer output) {
        Values result = result();
        for (long offset = 0; offset < output.size(); offset += BLOCK_BYTES) {
            ByteBuffer expected = block(offset, output.size(), result);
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

    private Values result() {
        long part = sizeBytes / ranks / Float.BYTES;
        if (kind == Collective.Kind.ALL_GATHER) {
            return index -> term((int) (index / part), index % part);
        }
        // A term depends on its place only through that place's shift, so there are few different sums.
        float[] sums = new float[1 << TERM_BITS];
        for (int shift = 0; shift < sums.length; shift++) {
            for (int each = 0; each < ranks; each++) {
                sums[shift] += shifted(each, shift);
            }
        }
        long first = kind == Collective.Kind.REDUCE_SCATTER ? rank * part : 0;
        return index -> sums[scramble(first + index)];
    }

    private static float term(int rank, long index) {
        return shifted(rank, scramble(index));
    }

    private static float shifted(int rank, int shift) {
        return 1 + scramble(((rank + 1L) << TERM_BITS) + shift);
    }

    private static int scramble(long number) {
        long mixed = number * 0x9E3779B97F4A7C15L;
        return (int) (((mixed ^ (mixed >>> 32)) * 0xBF58476D1CE4E5B9L) >>> (Long.SIZE - TERM_BITS));
    }

    private static ByteBuffer block(long offset, long size, Values values) {
        ByteBuffer block =
                ByteBuffer.allocate((int) Math.min(BLOCK_BYTES, size - offset)).order(ByteOrder.nativeOrder());
        for (long index = offset / Float.BYTES; block.hasRemaining(); index++) {
            block.putFloat(values.at(index));
        }
        return block.flip();
    }
}
