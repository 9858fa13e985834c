package org.linkgauge.internal.job.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginsTest {
    private static final long PATIENCE_NS = 100;

    private final Logins logins = new Logins(PATIENCE_NS);

    @Test
    void aLoginThatEndsMakesRoomForOneMore() {
        assertThat(admitted(0, 1000, rank -> "n" + rank, 0)).isEqualTo(64);
        logins.end(rank -> rank < 3);
        assertThat(admitted(64, 1000, rank -> "n" + rank, PATIENCE_NS)).isEqualTo(3);
        assertThat(logins.needTime()).isFalse();
    }

    @Test
    void aHostGetsEightAtOnceHoweverItsRanksAreNumberedAndHoweverLongTheyTake() {
        assertThat(admitted(0, 100, rank -> "n" + rank % 3, 0)).isEqualTo(24);
        assertThat(admitted(24, 100, rank -> "n" + rank % 3, 10 * PATIENCE_NS)).isZero();
    }

    @Test
    void deadHostsKeepNoOthersFromStartingAndThoseGetTheirTime() {
        assertThat(admitted(0, 1000, rank -> "n" + rank, 0)).isEqualTo(64);
        assertThat(admitted(64, 1000, rank -> "n" + rank, PATIENCE_NS + 1)).isEqualTo(64);
        assertThat(logins.needTime()).isTrue();
        logins.end(rank -> true);
        assertThat(logins.needTime()).isFalse();
    }

    private long admitted(int from, int to, IntFunction<String> host, long nowNs) {
        return IntStream.range(from, to)
                .filter(rank -> logins.begin(rank, host.apply(rank), nowNs))
                .count();
    }
}
