package org.linkgauge.internal.engine.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.MemoryKind;

class StagedTransferTest {
    /** A size without memory behind it. */
    private record Extent(long size) implements Buffer {
        @Override
        public MemoryKind kind() {
            return MemoryKind.DEVICE;
        }

        @Override
        public long address() {
            return 0;
        }

        @Override
        public void write(long offset, ByteBuffer source) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void read(long offset, ByteBuffer target) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {}
    }

    @Property(tries = 300, seed = "5")
    void piecesCoverEveryByteOnceAndInOrderAndAreFew(
            @ForAll @LongRange(max = 5L << 30) long longest,
            @ForAll @IntRange(max = 32) int halvings,
            @ForAll @IntRange(min = 1, max = 3000) int count) {
        long size = longest >> halvings;
        long stride = size + 3;
        Buffer buffer = new Extent(7 + count * stride);
        List<Messages> pieces =
                StagedTransfer.cut(new Messages(Messages.Direction.SEND, 1, buffer, 7, size, stride, count), buffer);

        int message = 0;
        long within = 0;
        for (Messages piece : pieces) {
            for (int i = 0; i < piece.count(); i++) {
                assertThat(piece.address(i)).isEqualTo(7 + message * stride + within);
                within += piece.size();
                message += within == size ? 1 : 0;
                within = within == size ? 0 : within;
            }
        }
        assertThat(message).isEqualTo(count);
        assertThat(pieces).hasSizeLessThanOrEqualTo(256);
    }
}
