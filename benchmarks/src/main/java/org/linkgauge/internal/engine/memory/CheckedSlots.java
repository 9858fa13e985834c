package org.linkgauge.internal.engine.memory;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The slots of one side of a stream whose every message is verified. Guard bytes lie around each slot. Each exchange
 * takes the next window of slots, and the next message numbers.
 */
public final class CheckedSlots {
    private static final int GUARD_BYTES = 64;
    private static final int PAGE_BYTES = 4096;
    /** They differ, so that a copy that is too long shows. */
    private static final byte SENDERS_GUARD = 0x5A;

    private static final byte RECEIVERS_GUARD = (byte) 0xA5;

    private final Buffer buffer;
    private final Layout layout;
    private final Payload payload;
    private final boolean giving;
    private final long firstMessage;
    private long staged;
    private boolean unchecked;

    /** The ends of the window's messages, last first, and its damage, as they were on completion. */
    private List<byte[]> earlyEnds = List.of();

    private Optional<Damage> earlyDamage = Optional.empty();

    /**
     * Where the slots lie.
     *
     * @param count a multiple of the window
     */
    public record Layout(long offset, long size, long stride, int count, int window) {
        /** With a misalignment of 0, the first slot starts a page and the others a cache line. */
        public static Layout of(long size, int count, int window, int misalignment) {
            long lines = (size + 2 * GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES;
            return new Layout(PAGE_BYTES + misalignment, size, lines + (misalignment == 0 ? 0 : 1), count, window);
        }

        public long bytes() {
            return offset + count * stride;
        }
    }

    /** {@code payload} is the sender's, on both sides. */
    public CheckedSlots(Buffer buffer, Layout layout, Payload payload, boolean giving, long firstMessage) {
        this.buffer = buffer;
        this.layout = layout;
        this.payload = payload;
        this.giving = giving;
        this.firstMessage = firstMessage;
        new Slot(buffer, 0, 0, 0).set(0, layout.bytes(), giving ? SENDERS_GUARD : RECEIVERS_GUARD);
    }

    /** Readies the next window: a sender fills it, and a receiver empties it, so that what never comes cannot pass. */
    public void stageNext() {
        for (int i = 0; i < layout.window(); i++) {
            Slot slot = slot(staged++);
            if (giving) {
                payload.fill(slot);
            } else {
                slot.clear();
            }
        }
        unchecked = !giving;
    }

    /**
     * Of a receiver, at the moment when the library reports the window complete. A copy that is still under way may land
     * while the messages are compared, so their ends are read first.
     */
    public void lookAtOnce() {
        earlyEnds = ends();
        earlyDamage = damage();
    }

    /** Of a receiver, once the window has arrived. */
    public Optional<Damage> checkLast() {
        Optional<Damage> damage = unchecked ? damage().or(this::lateness) : Optional.empty();
        unchecked = false;
        return damage;
    }

    /** The window is right now, so whatever differed on completion came late. */
    private Optional<Damage> lateness() {
        if (earlyDamage.isPresent()) {
            return earlyDamage.map(seen -> late(seen.offset(), seen.expected(), seen.actual()));
        }
        List<byte[]> ends = earlyEnds.isEmpty() ? earlyEnds : ends();
        for (int i = 0; i < ends.size(); i++) {
            byte[] right = ends.get(i);
            int at = Arrays.mismatch(right, earlyEnds.get(i));
            if (at >= 0) {
                return Optional.of(late(
                        layout.size() - right.length + at,
                        Byte.toUnsignedInt(right[at]),
                        Byte.toUnsignedInt(earlyEnds.get(i)[at])));
            }
        }
        return Optional.empty();
    }

    private static Damage late(long offset, int expected, int actual) {
        return new Damage(
                Damage.Kind.LATE, offset, expected, actual, "it landed only after the library had reported completion");
    }

    private List<byte[]> ends() {
        int bytes = (int) Math.min(GUARD_BYTES, layout.size());
        List<byte[]> ends = new ArrayList<>();
        for (long index = staged - 1; index >= staged - layout.window(); index--) {
            ends.add(slot(index).read(layout.size() - bytes, bytes));
        }
        return ends;
    }

    private Optional<Damage> damage() {
        Optional<Damage> damage = Optional.empty();
        long start = staged - layout.window();
        for (long index = start; index < staged && damage.isEmpty(); index++) {
            Slot slot = slot(index);
            damage = payload.check(slot, firstMessage + start);
            damage = damage.isPresent() ? damage : checkGuards(slot, index % layout.count() == 0);
        }
        return damage;
    }

    private Optional<Damage> checkGuards(Slot slot, boolean first) {
        long gap = layout.stride() - slot.size();
        long after = slot.run(slot.size(), gap, RECEIVERS_GUARD);
        if (after < gap) {
            return Optional.of(overrun(slot, slot.size() + after, "something wrote past the end of the message"));
        }
        long before = first ? slot.run(-GUARD_BYTES, GUARD_BYTES, RECEIVERS_GUARD) : GUARD_BYTES;
        return before < GUARD_BYTES
                ? Optional.of(overrun(slot, before - GUARD_BYTES, "something wrote before the start of the message"))
                : Optional.empty();
    }

    private static Damage overrun(Slot slot, long offset, String detail) {
        int actual = Byte.toUnsignedInt(slot.read(offset, 1)[0]);
        return new Damage(Damage.Kind.OVERRUN, offset, Byte.toUnsignedInt(RECEIVERS_GUARD), actual, detail);
    }

    private Slot slot(long index) {
        return new Slot(
                buffer,
                layout.offset() + index % layout.count() * layout.stride(),
                layout.size(),
                firstMessage + index);
    }
}
