package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.testing.GpuDouble;
import org.linkgauge.internal.testing.Program;

/** What NCCL is asked to do, as its double reports it. */
@Isolated
class GpuNcclIT {
    @TempDir
    Path folder;

    @Test
    void collectivesAreRoundedQueuedAndRotatedAsInNcclTests() throws IOException {
        Program.Ran ran = run("DOUBLE_CALLS=1", "--pattern allgather,broadcast,alltoall --size 100,3000,9001");

        assertThat(ran.result().points())
                .allSatisfy(ConformanceIT::assertSound)
                .allMatch(point -> point.key().window() == 20)
                .extracting(
                        point -> point.key().sizeBytes() + " " + point.route().protocol())
                .containsExactly(
                        "96 TREE/LL",
                        "2976 TREE/LL",
                        "8992 RING/SIMPLE",
                        "100 TREE/LL",
                        "3000 TREE/LL",
                        "9000 RING/SIMPLE",
                        "96 null",
                        "2992 null",
                        "8992 null");
        assertThat(ran.out()).containsPattern("(?m)^ *9000 B .* RING/SIMPLE");
        String calls = calls(ran);
        assertThat(places(calls, "48 out of place")).isEqualTo(window(20, 96));
        assertThat(places(calls, "1488 out of place")).isEqualTo(window(3, 2976));
        assertThat(places(calls, "4496 out of place")).isEqualTo(window(1, 0));
        assertThat(places(calls, "3000 out of place")).isEqualTo(window(3, 3000));
        assertThat(calls)
                .contains("wait\n" + "group of 2\n".repeat(20) + "wait\n")
                .doesNotContain("event", "group of 40", "wait\ngroup of 2\nwait\n");
        assertThat(calls.lines().filter("profiler"::equals))
                .as("the profiler hears only each transfer's first operation")
                .hasSizeLessThan(100);

        ObjectNode old = (ObjectNode)
                Json.MAPPER.readTree(folder.resolve("out/result.json").toFile());
        old.put("format", 1).findParents("window").forEach(key -> ((ObjectNode) key).put("window", 1));
        ((ObjectNode) old.get("plan")).put("buffers", "1");
        Files.writeString(Files.createDirectory(folder.resolve("old")).resolve("result.json"), old.toString());
        assertThat(Program.linkgauge(folder, "compare old out").exited(2).message())
                .contains("followed nccl-tests", "--window 1 --buffers 1 gives the old measurement");
    }

    @Test
    void inPlaceSharesTheBufferAsNcclDefinesIt() {
        Program.Ran ran = run(
                "DOUBLE_CALLS=1",
                "--in-place --ranks 3 --window 3 --size 480,960 --pattern allreduce,allgather,reducescatter,broadcast,reduce,gather,scatter");

        assertThat(ran.result().points())
                .hasSize(14)
                .allSatisfy(ConformanceIT::assertSound)
                .allMatch(point -> point.key().inPlace());
        assertThat(calls(ran)).contains("160 in place").doesNotContain("out of place");
    }

    @Test
    void aWrongSumInPlaceIsAFinding() {
        Program.Ran ran = start("DOUBLE_DROP=4096", "--in-place --pattern allreduce --size 4096");

        assertThat(ran.exited(1).result().findings()).extracting(Finding::kind).containsExactly("corrupt-data");
    }

    /** The double complains of a stack below 8 MiB, which is what threads would get with this limit. */
    @Test
    void ncclMayStartSlowlyAndHasRoomOnItsStacks() {
        Program.Ran ran = Program.run(
                folder,
                Program.words("prlimit --stack=2097152:", GpuDouble.environment("DOUBLE_START=5")),
                Program.command("run --out out --transport nccl --size 8 --timeout 4s", Program.BRIEF));

        assertThat(GpuDouble.wellUsed(ran.exited(0)).result().points())
                .singleElement()
                .satisfies(ConformanceIT::assertSound);
    }

    @Test
    void anAllToAllInPlaceIsRefused() {
        assertThat(Program.linkgauge(folder, "run --transport nccl --pattern alltoall --in-place")
                        .exited(2)
                        .message())
                .contains("no all-to-all in place");
    }

    /** The offsets of a window of 20. */
    private static List<Long> window(int places, long stride) {
        return IntStream.range(0, 20).mapToObj(i -> (i % places) * stride).toList();
    }

    /** Where the results of the first window of some collectives lie, counted from the first. */
    private static List<Long> places(String calls, String which) {
        List<Long> addresses = calls.lines()
                .filter(line -> line.startsWith("collective of " + which))
                .limit(20)
                .map(line -> Long.decode(line.replaceFirst(".* at ", "")))
                .toList();
        return addresses.stream().map(address -> address - addresses.get(0)).toList();
    }

    /** Those of rank 0. */
    private static String calls(Program.Ran ran) {
        return GpuDouble.log(ran)
                .lines()
                .filter(line -> line.contains("GPU 0 calls "))
                .map(line -> line.replaceFirst(".*GPU 0 calls ", "") + "\n")
                .collect(Collectors.joining());
    }

    private Program.Ran run(String setting, String options) {
        return start(setting, options).exited(0);
    }

    private Program.Ran start(String setting, String options) {
        return GpuDouble.wellUsed(Program.run(
                folder,
                GpuDouble.environment(setting),
                Program.command(
                        "run --out out --strict --transport nccl --forks 1 --warmup 0 --min-runtime 0 --min-iterations 1",
                        Program.QUICK_JIT,
                        options)));
    }
}
