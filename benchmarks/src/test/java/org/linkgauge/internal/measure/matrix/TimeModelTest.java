package org.linkgauge.internal.measure.matrix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.job.rank.Effort;
import org.linkgauge.internal.job.rank.Workload;

class TimeModelTest {
    private static final MemoryPair HOST = new MemoryPair(MemoryKind.HOST, MemoryKind.HOST);

    /** The default series and times, which shrink where ranks share a core. */
    private static MatrixPlan plan(int ranksPerCore, boolean serial) {
        return new MatrixPlan(
                Stream.of("pingpong", "unidirectional")
                        .map(name -> new Workload("tcp", name, Operation.SEND, HOST, 8, 1))
                        .toList(),
                new Effort(5_000_000 / ranksPerCore, 1),
                new Effort(20_000_000 / ranksPerCore, 3),
                serial,
                true);
    }

    /** The first seven rows are the figures of docs/matrix.md. */
    @ParameterizedTest
    @CsvSource({
        "100, 1, 99, false, false, 15.8",
        "1000, 1, 999, false, false, 151.8",
        "10000, 1, 9999, false, false, 1799.4",
        "10016, 1, 10, false, false, 3.4",
        "16, 8, 15, false, false, 8.9",
        "32, 16, 31, false, false, 28.0",
        "64, 32, 63, false, false, 101.1",
        "100, 1, 50, false, true, 9.3",
        "100, 1, 99, true, false, 725.5"
    })
    void givesTheTimeOfTheSteps(int ranks, int perCore, int steps, boolean serial, boolean held, double seconds) {
        assertThat(new TimeModel(plan(perCore, serial), ranks, perCore, held).seconds(steps))
                .isCloseTo(seconds, within(0.1));
    }
}
