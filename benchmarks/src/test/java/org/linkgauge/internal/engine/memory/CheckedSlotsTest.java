package org.linkgauge.internal.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Copies windows of 3 messages by hand, and spoils the second window. */
class CheckedSlotsTest {
    private static final int SIZE = 70_001;
    private static final CheckedSlots.Layout LAYOUT = CheckedSlots.Layout.of(SIZE, 3, 3, 5);

    private final Buffer out = MemoryKind.HOST.allocate(LAYOUT.bytes());
    private final Buffer in = MemoryKind.HOST.allocate(LAYOUT.bytes());

    @AfterEach
    void free() {
        out.close();
        in.close();
    }

    static Stream<Object[]> faults() {
        return Stream.of(
                fault(Damage.Kind.MISSING, 0, test -> test.slot(1).set(0, SIZE, (byte) 0)),
                fault(Damage.Kind.TRUNCATED, SIZE - 1, test -> test.slot(2).set(SIZE - 1, 1, (byte) 0)),
                fault(Damage.Kind.HOLE, 65_530, test -> test.slot(0).set(65_530, 64, (byte) 0)),
                fault(Damage.Kind.STALE, 0, test -> test.fill(1, 7, 1001)),
                fault(Damage.Kind.SWAPPED, 0, test -> test.fill(0, 7, 1004)),
                fault(Damage.Kind.MISROUTED, 0, test -> test.fill(0, 12, 1003)),
                fault(
                        Damage.Kind.SHIFTED,
                        4096,
                        test -> test.in.write(
                                test.slot(1).offset() + 4096,
                                ByteBuffer.wrap(test.slot(1).read(8193, 100)))),
                fault(
                        Damage.Kind.ALTERED,
                        9,
                        test -> test.slot(1).set(9, 1, (byte) (test.slot(1).read(9, 1)[0] ^ 1))),
                fault(Damage.Kind.OVERRUN, SIZE + 2, test -> test.slot(2).set(SIZE + 2, 1, (byte) 0)),
                fault(Damage.Kind.OVERRUN, -1, test -> test.slot(0).set(-1, 1, (byte) 0)));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void tellsEachKindOfDamageAndItsPlace(Damage.Kind kind, long offset, Consumer<CheckedSlotsTest> spoil) {
        CheckedSlots sender = new CheckedSlots(out, LAYOUT, new Payload(7, 1), true, 1000);
        CheckedSlots receiver = new CheckedSlots(in, LAYOUT, new Payload(7, 1), false, 1000);
        exchange(sender, receiver);
        assertThat(receiver.checkLast()).isEmpty();
        exchange(sender, receiver);
        spoil.accept(this);
        Damage damage = receiver.checkLast().orElseThrow();
        assertThat(damage).extracting(Damage::kind, Damage::offset).containsExactly(kind, offset);
        assertThat(damage.actual()).isNotEqualTo(damage.expected());
    }

    @Test
    void everyBitVariesAndNoByteIsZero() {
        ByteBuffer bytes = new Payload(0, 0).bytes(0, 0, 1 << 16);
        assertThat(IntStream.range(0, bytes.limit())
                        .map(at -> bytes.get(at) & 0xFF)
                        .distinct())
                .hasSize(255)
                .doesNotContain(0);
    }

    @Test
    void singleBytesDifferFromMessageToMessage() {
        Payload payload = new Payload(3, 0);
        assertThat(IntStream.range(0, 255)
                        .map(message -> payload.bytes(message, 0, 1).get()))
                .doesNotHaveDuplicates();
    }

    private static Object[] fault(Damage.Kind kind, long offset, Consumer<CheckedSlotsTest> spoil) {
        return new Object[] {kind, offset, spoil};
    }

    private void exchange(CheckedSlots sender, CheckedSlots receiver) {
        sender.stageNext();
        receiver.stageNext();
        for (int index = 0; index < 3; index++) {
            long offset = slot(index).offset();
            in.write(offset, HostBuffer.view(out.address() + offset, SIZE));
        }
    }

    private Slot slot(int index) {
        return new Slot(in, LAYOUT.offset() + index * LAYOUT.stride(), SIZE, 0);
    }

    private void fill(int index, int sender, long message) {
        new Payload(sender, 1).fill(new Slot(in, slot(index).offset(), SIZE, message));
    }
}
