package org.linkgauge.internal.measure.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HangSearchTest {
    private int jobs;

    @ParameterizedTest
    @ValueSource(longs = {1025, 1026, 1500, 2047, 2048})
    void findsTheFirstSizeToTheByte(long from) {
        assertThat(search(1, Set.of(), size -> size >= from)).contains(from);
        assertThat(jobs).isLessThanOrEqualTo(11);
    }

    @ParameterizedTest
    @CsvSource({"1025, 1040", "1500, 1504", "2040, 2048"})
    void findsTheFirstSizeThatACollectiveCanDo(long from, long expected) {
        assertThat(search(16, Set.of(), size -> size >= from)).contains(expected);
    }

    @Test
    void theSizeOfAnEarlierSearchTakesOneJob() {
        assertThat(search(1, Set.of(1100L), size -> size >= 1100)).contains(1100L);
        assertThat(jobs).isOne();
    }

    @Test
    void neitherADeadLinkNorAHangThatDoesNotComeAgainIsBlamedOnASize() {
        assertThat(search(1, Set.of(), size -> true)).isEmpty();
        assertThat(search(1, Set.of(), size -> false)).isEmpty();
        assertThat(jobs).isEqualTo(2);
    }

    /** After 1024 bytes have passed, and 2048 have hung. */
    private Optional<Long> search(long unit, Set<Long> likely, LongPredicate hangs) {
        return new HangSearch(1024, hang(2048), size -> size / unit * unit, likely)
                .search(work -> {
                    jobs++;
                    work.accept(size -> {
                        if (hangs.test(size / unit * unit)) {
                            throw hang(size / unit * unit);
                        }
                    });
                })
                .map(Hang::sizeBytes);
    }

    private static Hang hang(long size) {
        return new Hang(size, "", new IllegalStateException());
    }
}
