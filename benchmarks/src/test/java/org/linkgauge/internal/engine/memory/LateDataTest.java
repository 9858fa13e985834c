package org.linkgauge.internal.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LateDataTest {
    private static final int SIZE = 1000;

    /** The last copy lands once the receiver has made so many reads: after its first, or after all. */
    @ParameterizedTest
    @ValueSource(ints = {1, Integer.MAX_VALUE})
    void aCopyThatLandsAfterCompletionIsSeenHoweverSoon(int reads) {
        CheckedSlots.Layout layout = CheckedSlots.Layout.of(SIZE, 1, 1, 0);
        Payload payload = new Payload(0, 1);
        try (Buffer buffer = MemoryKind.HOST.allocate(layout.bytes())) {
            Runnable land = () -> payload.fill(new Slot(buffer, layout.offset(), SIZE, 0));
            CheckedSlots slots =
                    new CheckedSlots(new Watched(buffer, new AtomicInteger(reads), land), layout, payload, false, 0);
            slots.stageNext();
            payload.fill(new Slot(buffer, layout.offset(), SIZE - 10, 0));

            slots.lookAtOnce();
            land.run();

            assertThat(slots.checkLast().map(damage -> damage.kind() + " " + damage.offset()))
                    .contains("late 990");
        }
    }

    private record Watched(Buffer real, AtomicInteger readsLeft, Runnable then) implements Buffer {
        @Override
        public void read(long offset, ByteBuffer target) {
            real.read(offset, target);
            if (readsLeft.decrementAndGet() == 0) {
                then.run();
            }
        }

        @Override
        public void write(long offset, ByteBuffer source) {
            real.write(offset, source);
        }

        @Override
        public MemoryKind kind() {
            return real.kind();
        }

        @Override
        public long address() {
            return real.address();
        }

        @Override
        public long size() {
            return real.size();
        }

        @Override
        public void close() {}
    }
}
