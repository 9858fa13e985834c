package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.testing.Exercise;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** The verbs transport over soft-RoCE. An emulated guest is slow to boot, so the cases share two. */
@Execution(ExecutionMode.CONCURRENT)
class VerbsIT {
    /** Soft-RoCE's longest message is 8 MiB. Root may lock any amount, unless it gives up that capability. */
    private static final String CASES = """
            linkgauge=$1
            export JAVA_TOOL_OPTIONS=-Xint
            attempt() {
              mkdir "$1"
              (cd "$1" && "${@:2}" >stdout 2>stderr; echo $? >status)
            }
            run() {
              attempt "$1" "$linkgauge" run --out out --transport verbs --forks 1 --warmup 0 --min-runtime 5ms \\
                --timeout 10min "${@:2}"
            }
            if [[ $2 == adapter ]]; then
            attempt sanitized ../exercise /dev/shm/a device rxe0 gid-index 1 one-sided yes deepest 600 longest 8388611
            attempt memlock setpriv --bounding-set -ipc_lock prlimit --memlock=65536 \\
              ../exercise /dev/shm/b device rxe0 gid-index 1
            attempt inline ../exercise /dev/shm/c device rxe0 gid-index 1 inline 4096
            exit
            fi
            run patterns --pattern pingpong,unidirectional,bidirectional --operation send,write,read --window 3 \\
              --size 0,4097
            [[ $2 == all ]] || exit 0
            # With no need for ARP the ranks still connect, and it is the first message that is lost.
            ip neigh replace 192.0.2.2 dev veth0 nud permanent lladdr "$(</sys/class/net/veth1/address)"
            ip neigh replace 192.0.2.1 dev veth1 nud permanent lladdr "$(</sys/class/net/veth0/address)"
            tc qdisc add dev veth0 root netem loss 100%
            run lossy --size 8 --device rxe0,rxe1:1 --mtu 1024 --inline 0 --gid-index 1 --traffic-class 104
            """;

    @TempDir
    static Path folder;

    /** The guests get only the CPU time that the other tests leave, so their time limits are long. */
    @BeforeAll
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    static void runInGuest() {
        Needs.adapter("verbs");
        Needs.program("qemu-system-x86_64", "qemu-system-x86");
        Needs.root();
        // The first use after a build prepares the JVM's class archive, which would take the guest minutes.
        Program.linkgauge(folder, "--version").exited(0);
        Exercise.build(folder, "cc", "verbs", "-libverbs");
        for (String part : List.of("adapter", Needs.byHand() ? "all" : "jobs")) {
            List<String> cases = List.of("bash", "-c", CASES, "cases", Program.SCRIPT, part);
            try (Program guest = Program.start(
                    folder,
                    "nice -n 19 env RXE_DEVICES=2 RXE_TIMEOUT=1800",
                    Program.ROOT.resolve("scripts/rxe-guest"),
                    cases)) {
                guest.await(Duration.ofMinutes(31)).exited(0);
            }
        }
    }

    @Test
    void theAdapterPassesUnderTheSanitizersAndSplitsWhatIsTooLongForThePort() {
        assertThat(ran("sanitized").exited(0).out()).matches(Exercise.PASSED);
    }

    @Test
    void carriesEveryPatternWithEveryOperationOnThePortAndGidThatItChose() {
        List<Point> points = ran("patterns").exited(0).result().points();

        assertThat(points)
                .filteredOn(point ->
                        point.key().sizeBytes() > 0 || point.key().operation().equals("send"))
                .hasSize(12)
                .allSatisfy(ConformanceIT::assertSound)
                .allSatisfy(point -> {
                    assertThat(point.route().srcDevice()).isEqualTo("rxe0:1");
                    assertThat(point.route().dstDevice()).isEqualTo("rxe1:1");
                    assertThat(point.route().protocol()).isEqualTo("RC on RoCE, MTU 4096, inline 220, GID 1");
                });
    }

    @Test
    void explainsALowLockedMemoryLimit() {
        assertThat(ran("memlock").exited(1).err()).contains("may lock only 65536 bytes", "ulimit -l");
    }

    @Test
    void explainsAnInlineSizeThatTheDeviceLacks() {
        assertThat(ran("inline").exited(1).err()).contains("cannot send 4096 bytes inline; lower --inline");
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "LINKGAUGE_BY_HAND", matches = ".*", disabledReason = "CI has no time for it")
    void explainsAFailedCompletion() {
        assertThat(ran("lossy").exited(3).message()).contains("rank 0 on", "the peer's adapter did not answer");
    }

    private static Program.Ran ran(String name) {
        Function<String, String> read =
                file -> Proc.read(folder + "/" + name + "/" + file).orElseThrow();
        return new Program.Ran(
                Integer.parseInt(read.apply("status")),
                read.apply("stdout"),
                read.apply("stderr"),
                folder.resolve(name));
    }
}
