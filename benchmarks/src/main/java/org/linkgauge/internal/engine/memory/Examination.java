package org.linkgauge.internal.engine.memory;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.IntStream;

/** Tells what the wrong bytes of a message are, by comparing them with all else that could have got there. */
final class Examination {
    private static final int SAMPLE_BYTES = 8;
    /** Fewer would match one of the many candidates by chance. */
    private static final int LEAST_BYTES = 4;

    private static final int MESSAGES_TRIED = 4096;
    private static final int SENDERS_TRIED = 256;
    private static final int LONGEST_SHIFT = 1 << 16;

    private final Payload payload;
    private final Slot slot;
    private final long offset;
    private final long windowStart;
    private final byte[] sample;

    Examination(Payload payload, Slot slot, long offset, long windowStart) {
        this.payload = payload;
        this.slot = slot;
        this.offset = offset;
        this.windowStart = windowStart;
        sample = slot.read(offset, (int) Math.min(SAMPLE_BYTES, slot.size() - offset));
    }

    Damage damage() {
        return untouched()
                .or(() -> sample.length < LEAST_BYTES
                        ? Optional.empty()
                        : otherMessage().or(this::otherPlace).or(this::otherSender))
                .orElseGet(() -> damage(Damage.Kind.ALTERED, "the bytes there are of no message that was sent"));
    }

    private Optional<Damage> untouched() {
        long rest = slot.size() - offset;
        long zeros = slot.run(offset, rest, (byte) 0);
        if (zeros == rest) {
            return Optional.of(
                    offset == 0
                            ? damage(Damage.Kind.MISSING, "nothing of the message arrived")
                            : damage(Damage.Kind.TRUNCATED, "the last " + rest + " byte(s) did not arrive"));
        }
        return zeros < LEAST_BYTES
                ? Optional.empty()
                : Optional.of(damage(Damage.Kind.HOLE, zeros + " bytes from there did not arrive"));
    }

    private Optional<Damage> otherMessage() {
        return distances(MESSAGES_TRIED)
                .filter(distance -> slot.message() + distance >= 0 && holds(payload, slot.message() + distance, offset))
                .mapToObj(distance -> damage(
                        slot.message() + distance < windowStart ? Damage.Kind.STALE : Damage.Kind.SWAPPED,
                        "it holds the data sent " + Math.abs(distance) + " message(s) "
                                + (distance < 0 ? "earlier" : "later")))
                .findFirst();
    }

    private Optional<Damage> otherPlace() {
        return distances(LONGEST_SHIFT)
                .filter(distance -> offset + distance >= 0 && offset + distance < slot.size())
                .filter(distance -> holds(payload, slot.message(), offset + distance))
                .mapToObj(distance -> damage(Damage.Kind.SHIFTED, "it holds the data of byte " + (offset + distance)))
                .findFirst();
    }

    private Optional<Damage> otherSender() {
        return IntStream.range(0, SENDERS_TRIED)
                .filter(sender -> sender != payload.sender() && holds(payload.of(sender), slot.message(), offset))
                .mapToObj(sender -> damage(Damage.Kind.MISROUTED, "it holds data that rank " + sender + " sent"))
                .findFirst();
    }

    /** -1, 1, -2, 2 and so on. */
    private static IntStream distances(int most) {
        return IntStream.range(2, 2 * most + 2).map(i -> i % 2 == 0 ? -i / 2 : i / 2);
    }

    private boolean holds(Payload candidate, long message, long from) {
        return candidate.bytes(message, from, sample.length).equals(ByteBuffer.wrap(sample));
    }

    private Damage damage(Damage.Kind kind, String detail) {
        int expected =
                Byte.toUnsignedInt(payload.bytes(slot.message(), offset, 1).get(0));
        return new Damage(kind, offset, expected, Byte.toUnsignedInt(sample[0]), detail);
    }
}
