package org.linkgauge.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.platform.host.Cpu;

class PlacementTest {
    /** Two cores with two threads each. */
    private static final List<Cpu> SMT =
            List.of(new Cpu(0, 0, 0), new Cpu(1, 1, 0), new Cpu(2, 0, 0), new Cpu(3, 1, 0));

    private static LinkCommands.Identity on(String machine, List<Cpu> cpus) {
        return new LinkCommands.Identity(machine, machine, machine, cpus);
    }

    @Test
    void ranksGetDistinctCoresBeforeSiblingThreads() {
        Placement placement = new Placement(Collections.nCopies(4, on("a", SMT)));

        assertThat(IntStream.range(0, 4).map(rank -> placement.cpu(rank).id())).containsExactly(1, 0, 3, 2);
        assertThat(placement.sharesCore(0, List.of(0, 1))).isFalse();
        assertThat(placement.sharesCore(0, List.of(0, 2))).isTrue();
    }

    @Test
    void aRankStaysInItsCpuSetAndOthersMakeRoom() {
        Placement placement = new Placement(List.of(on("a", SMT), on("a", SMT.subList(3, 4))));

        assertThat(List.of(placement.cpu(0).id(), placement.cpu(1).id())).containsExactly(0, 3);
    }

    @Test
    void ranksOfDifferentMachinesShareNothing() {
        Placement placement = new Placement(List.of(on("a", SMT), on("b", SMT), on("b", SMT)));

        assertThat(placement.sharesCore(0, List.of(0, 1, 2))).isFalse();
        assertThat(placement.neighbours(1, List.of(0, 1, 2))).isEqualTo(2);
        assertThat(IntStream.range(0, 3).map(placement::localRank)).containsExactly(0, 0, 1);
    }
}
