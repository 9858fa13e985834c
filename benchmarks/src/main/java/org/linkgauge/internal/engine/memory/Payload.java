package org.linkgauge.internal.engine.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * The bytes that a rank sends. Each depends on the sender, the message's number and its position, so that no other
 * data passes for them. None is 0, as the room for a message starts out.
 */
public final class Payload {
    private static final int BLOCK_BYTES = 1 << 16;
    private static final long GOLDEN = 0x9E3779B97F4A7C15L;
    private static final long LOW_BITS = 0x0101010101010101L;

    private final int sender;
    private final long seed;
    private long[] words = {};
    private ByteBuffer expected = ByteBuffer.allocate(0);
    private ByteBuffer actual = ByteBuffer.allocate(0);

    public Payload(int sender, long seed) {
        this.sender = sender;
        this.seed = seed;
    }

    /** Fills a whole buffer, as message 0. */
    public void fill(Buffer buffer) {
        fill(new Slot(buffer, 0, buffer.size(), 0));
    }

    public void fill(Slot slot) {
        for (long at = 0; at < slot.size(); at += BLOCK_BYTES) {
            slot.buffer().write(slot.offset() + at, bytes(slot.message(), at, blockLength(slot, at)));
        }
    }

    /** Checks a whole buffer, as message 0. */
    public Optional<Damage> check(Buffer buffer) {
        return check(new Slot(buffer, 0, buffer.size(), 0), 0);
    }

    /** {@code windowStart} is the number of the first message that was in flight with this one. */
    public Optional<Damage> check(Slot slot, long windowStart) {
        for (long at = 0; at < slot.size(); at += BLOCK_BYTES) {
            ByteBuffer right = bytes(slot.message(), at, blockLength(slot, at));
            slot.buffer().read(slot.offset() + at, actual.clear().limit(right.remaining()));
            int wrong = right.mismatch(actual.flip());
            if (wrong >= 0) {
                return Optional.of(new Examination(this, slot, at + wrong, windowStart).damage());
            }
        }
        return Optional.empty();
    }

    int sender() {
        return sender;
    }

    /** The payload of another sender in the same run. */
    Payload of(int other) {
        return new Payload(other, seed);
    }

    /** A part of a message. It is valid until the next call. */
    ByteBuffer bytes(long message, long from, int length) {
        int skipped = (int) (from % Long.BYTES);
        int count = (skipped + length + Long.BYTES - 1) / Long.BYTES;
        if (count > words.length) {
            words = new long[count];
            expected = ByteBuffer.allocate(count * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            actual = ByteBuffer.allocate(count * Long.BYTES);
        }
        generate(mix(mix(mix(seed) + sender) + message) + from / Long.BYTES * GOLDEN, count);
        expected.clear().asLongBuffer().put(words, 0, count);
        if (from < Long.BYTES && count > 0) {
            // A single byte would equal that of the message before, or of another sender, once in 255 times.
            expected.put(0, (byte) (1 + Math.floorMod(message + 97L * sender + seed, 255)));
        }
        return expected.slice(skipped, length);
    }

    private void generate(long first, int count) {
        long[] into = words;
        for (int i = 0; i < count; i++) {
            // No calls here, so that it is fast enough before the JIT has optimized it.
            long word = first + i * GOLDEN;
            word = (word ^ (word >>> 32)) * 0xD6E8FEB86659FD93L;
            word ^= word >>> 32;
            into[i] = word | (((word - LOW_BITS) & ~word) >>> 7 & LOW_BITS);
        }
    }

    private static long mix(long value) {
        return new SplittableRandom(value).nextLong();
    }

    private static int blockLength(Slot slot, long at) {
        return (int) Math.min(BLOCK_BYTES, slot.size() - at);
    }
}
