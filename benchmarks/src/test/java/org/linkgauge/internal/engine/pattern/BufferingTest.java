package org.linkgauge.internal.engine.pattern;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.engine.memory.HostBuffer;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.engine.memory.Payload;

/** Streams windows of 5 messages through a queue that notes each buffer's address and can spoil one message. */
class BufferingTest {
    private static final int SIZE = 70_001;

    private final Set<Long> addresses = ConcurrentHashMap.newKeySet();
    private final AtomicInteger payloads = new AtomicInteger();

    private Link link(BlockingQueue<ByteBuffer> in, BlockingQueue<ByteBuffer> out, int spoiled) {
        return new RelayLink() {
            @Override
            public Transfer prepare(Messages messages) {
                boolean sending = messages.direction() == Messages.Direction.SEND;
                int size = (int) messages.size();
                return new Transfer() {
                    @Override
                    public void post() {
                        for (int i = 0; sending && i < messages.count(); i++) {
                            boolean arrives = size == 0 || payloads.incrementAndGet() != spoiled;
                            if (size > 0) {
                                addresses.add(messages.address(i));
                            }
                            out.add(ByteBuffer.allocate(size)
                                    .put(HostBuffer.view(messages.address(i), arrives ? size : size - 1))
                                    .flip());
                        }
                    }

                    @Override
                    public void await() {
                        for (int i = 0; !sending && i < messages.count(); i++) {
                            HostBuffer.view(messages.address(i), size).put(take(in));
                        }
                    }

                    @Override
                    public boolean test() {
                        throw new UnsupportedOperationException();
                    }

                    @Override
                    public void close() {}
                };
            }
        };
    }

    private static ByteBuffer take(BlockingQueue<ByteBuffer> queue) {
        try {
            return requireNonNull(queue.poll(30, TimeUnit.SECONDS), "no message came");
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** The message with the number {@code spoiled} loses its last byte. */
    private Optional<Damage> stream(Buffering buffering, int windows, int spoiled) {
        BlockingQueue<ByteBuffer> there = new LinkedBlockingQueue<>();
        BlockingQueue<ByteBuffer> back = new LinkedBlockingQueue<>();
        CompletableFuture<Optional<Damage>> receiver = CompletableFuture.supplyAsync(
                () -> side(link(there, back, 0), 1, buffering, windows), task -> new Thread(task).start());
        side(link(back, there, spoiled), 0, buffering, windows);
        return receiver.join();
    }

    private static Optional<Damage> side(Link link, int rank, Buffering buffering, int windows) {
        try (TransferFactory transfers = new TransferFactory(link, rank, 1 - rank, MemoryKind.HOST, SIZE, 5)) {
            transfers.use(buffering);
            Role role = rank == 0
                    ? Patterns.UNIDIRECTIONAL.initiator(transfers)
                    : Patterns.UNIDIRECTIONAL.responder(transfers);
            Loop loop = buffering.checked() ? Loop.checked(link, role, transfers, rank == 0) : new Loop(link, role);
            loop.limit(windows);
            loop.runToLimit();
            return transfers.check();
        }
    }

    @ParameterizedTest
    @CsvSource({"1,1", "3,3", "7,7", "100,20"})
    void messagesTakeTheBuffersInTurn(int count, int used) {
        assertThat(stream(new Buffering(count, false, 9L), 4, 0)).isEmpty();
        assertThat(addresses).hasSize(used);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8, 20})
    void checkingFindsOneMissingByteInAnyMessage(int spoiled) {
        assertThat(stream(new Buffering(1, true, 0), 4, spoiled).orElseThrow())
                .extracting(Damage::kind, Damage::offset)
                .containsExactly(Damage.Kind.TRUNCATED, SIZE - 1L);
    }

    @Test
    void randomizedDataDoesNotRepeatAndFollowsItsSeed() {
        try (Buffer buffer = MemoryKind.HOST.allocate(1 << 20)) {
            new Payload(0, 1L).fill(buffer);
            LongBuffer words = HostBuffer.view(buffer.address(), 1 << 20).asLongBuffer();

            assertThat(IntStream.range(0, words.limit())
                            .mapToLong(words::get)
                            .distinct()
                            .count())
                    .isEqualTo(words.limit());
            assertThat(new Payload(0, 1L).check(buffer)).isEmpty();
            assertThat(new Payload(0, 2L).check(buffer)).isPresent();
        }
    }
}
