package org.linkgauge.internal.engine.pattern;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.result.Samples;

class LoopTest {
    /** Measures between two threads, and stops them as a job does, with the limit held up on its way. */
    private static Samples exchange(List<RelayLink> links, Pattern pattern, long size, int window, Duration delay) {
        try (TransferFactory here = new TransferFactory(links.get(0), 0, 1, MemoryKind.HOST, size, window);
                TransferFactory there = new TransferFactory(links.get(1), 1, 0, MemoryKind.HOST, size, window)) {
            Loop initiator = new Loop(links.get(0), pattern.initiator(here));
            Loop responder = new Loop(links.get(1), pattern.responder(there));
            CompletableFuture<Void> responding =
                    CompletableFuture.runAsync(responder::runToLimit, task -> new Thread(task).start());
            Stopwatch stopwatch = new Stopwatch(initiator, System::nanoTime);
            stopwatch.beginIteration();
            stopwatch.endIteration(3);

            long limit = initiator.stopCount();
            LockSupport.parkNanos(delay.toNanos());
            responder.limit(limit);
            initiator.limit(limit);
            initiator.runToLimit();
            assertThat(responding).succeedsWithin(Duration.ofSeconds(30));
            assertThat(responder.exchanges()).isEqualTo(limit).isEqualTo(initiator.exchanges());
            return stopwatch.samples();
        }
    }

    @ParameterizedTest
    @CsvSource({"pingpong,8,1", "pingpong,65536,1", "unidirectional,8,5", "bidirectional,8,5"})
    void aStopEndsWithNothingPostedHoweverLateItsLimitComes(String pattern, long size, int window) {
        for (int delayMs : List.of(0, 0, 0, 1, 200)) {
            List<RelayLink> links = RelayLink.pair(0);
            exchange(links, Patterns.named(pattern), size, window, Duration.ofMillis(delayMs));

            assertThat(links.get(0).receivesPosted).hasValue(links.get(1).sent.get());
            assertThat(links.get(1).receivesPosted).hasValue(links.get(0).sent.get());
        }
    }

    @Test
    void whereEarlyMessagesAreRefusedEachSidePostsTheNextWindowsReceivesBeforeItWaitsForItsSends() {
        List<RelayLink> links = RelayLink.pair(0);
        links.forEach(link -> link.refusesEarlyMessages = true);

        Samples samples = exchange(links, Patterns.named("bidirectional"), 8, 1, Duration.ZERO);

        long all = links.get(0).sent.get();
        assertThat(links.get(1).receivesAtSends)
                .containsExactlyElementsOf(LongStream.rangeClosed(1, all)
                        .mapToObj(window -> Math.min(window + 1, all))
                        .toList());
        assertThat(links.get(0).receivesAtSends).startsWith(2L, 3L);
        assertThat(links.get(0).receivesPosted).hasValue(links.get(1).sent.get());
        assertThat(samples.count()).isPositive();
    }

    @Test
    void aWindowEndsAtTheReceiversReceiptAndNotWhenItsSendsComplete() {
        Samples samples = exchange(RelayLink.pair(1000), Patterns.UNIDIRECTIONAL, 1024, 64, Duration.ZERO);

        assertThat(samples.minNs()).as("64 KiB through a relay of 1 MB/s").isGreaterThanOrEqualTo(65_536_000);
    }

    @Test
    void theUsualWindowKeepsAtMost256MebibytesInFlight() {
        assertThat(LongStream.of(0, 4 << 20, 64 << 20, 1L << 32)
                        .mapToInt(size -> Patterns.UNIDIRECTIONAL.window(size, null)))
                .containsExactly(64, 64, 4, 1);
        assertThat(Patterns.UNIDIRECTIONAL.window(64 << 20, 64)).isEqualTo(64);
    }
}
