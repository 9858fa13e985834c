package org.linkgauge.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.format.text.GpuTable;
import org.linkgauge.internal.job.rank.GpuCommands;
import org.linkgauge.internal.result.RankRecord;

/** What is said of GPUs that the doubles cannot stand for: their hosts' files, and several hosts' differences. */
class GpuDoctorTest {
    @Test
    void hostsNeedTheSameImexChannel() {
        List<RankRecord> ranks = List.of(rank(0, "a", Map.of()), rank(1, "b", Map.of()));

        assertThat(GpuDoctor.multiNode(ranks, List.of(with("channel0"), with("channel1")), List.of())
                        .text())
                .containsPattern("IMEX channel +missing +rank 1 on b: it has channel1, and a has channel0")
                .containsPattern("fabric health +unknown")
                .containsPattern("fabric import +not tried");
        assertThat(GpuDoctor.multiNode(ranks, List.of(with("channel1"), with("channel1")), List.of())
                        .text())
                .containsPattern("IMEX channel +ok");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1,2|4|between GPUs. GPU 2 is idle there. Leave out --gpu",
                "1,2,3|2|GPUs 2, 3 are idle there. Rank 0 sees only 2; unset or widen CUDA_VISIBLE_DEVICES"
            })
    void ranksThatShareAGpuAreToldOfThoseThatNoRankTook(String idle, String visible, String expected) {
        assertThat(GpuTable.of(sharing(idle, visible)).text()).contains(expected);
        assertThat(GpuTable.of(sharing("1", visible)).text())
                .contains("share one GPU")
                .doesNotContain("idle");
    }

    @Test
    void ncclBetweenHostsNeedsASecondCpu() {
        Map<String, String> one = Map.of("nccl_cpus", "1");

        assertThat(GpuTable.of(List.of(rank(0, "a", Map.of("nccl_cpus", "2")), rank(1, "b", one)))
                        .text())
                .contains("Rank 1 on b has one CPU", "--cpus-per-task");
        assertThat(GpuTable.of(List.of(rank(0, "a", one), rank(1, "a", one))).text())
                .doesNotContain("one CPU");
    }

    /** Ranks 0 and 2 have GPU 0, and rank 1 has GPU 1. */
    private static List<RankRecord> sharing(String idle, String visible) {
        return IntStream.range(0, 3)
                .mapToObj(number -> rank(
                        number,
                        "a",
                        Map.of(
                                "gpu_uuid",
                                "GPU-" + number % 2,
                                "gpu_host_index",
                                Integer.toString(number % 2),
                                "gpu_idle",
                                idle,
                                "gpu_visible",
                                visible)))
                .toList();
    }

    private static GpuCommands.FabricState with(String channel) {
        return new GpuCommands.FabricState(List.of(channel), null, new byte[0], 0);
    }

    private static RankRecord rank(int number, String host, Map<String, String> facts) {
        return new RankRecord(number, host, 0, facts, Map.of(), List.of());
    }

    @Test
    void theMnnvlProfileHasEveryPairOfSixKinds() {
        List<MemoryPair> pairs = SweepSettings.MEMORY.parse(
                Profile.read("mnnvl", new AbCommand().settings()).get("memory"), "memory");

        assertThat(pairs)
                .hasSize(36)
                .doesNotHaveDuplicates()
                .noneMatch(pair -> pair.toString().contains("pinned"));
    }
}
