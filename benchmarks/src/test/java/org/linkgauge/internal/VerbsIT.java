package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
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

/** The verbs transport, and libfabric's verbs provider, over soft-RoCE. An emulated guest is slow to boot, so the cases share two. */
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
              attempt "$1" "$linkgauge" run --out out --forks 1 --warmup 0 --min-runtime 5ms \\
                --timeout 10min "${@:2}"
            }
            if [[ $2 == adapter ]]; then
            attempt sanitized ../exercise /dev/shm/a device rxe0 gid-index 1 one-sided yes deepest 600 longest 8388611
            attempt abandoned ../exercise /dev/shm/e device rxe0 gid-index 1 one-sided yes abandon 100 longest 4097 midway 1
            attempt memlock setpriv --bounding-set -ipc_lock prlimit --memlock=65536 \\
              ../exercise /dev/shm/b device rxe0 gid-index 1
            attempt inline ../exercise /dev/shm/c device rxe0 gid-index 1 inline 4096
            brief() {
              attempt "$1" env "${@:3}" ../exercise "/dev/shm/$1" device rxe0 gid-index 1 brief yes $2
            }
            brief tenant "" PORT_INLINE=96 PORT_KEYS=7fff,0,8005,8006
            brief asked "partition-key 0x0006" PORT_KEYS=ffff,0006
            brief head "" PORT_KEYS=ffff,8005/7fff,8005/7fff,8005
                brief apart "" PORT_KEYS=8001/8002/8003
            brief absent "partition-key 0x0006"
            attempt provider env IPATH_NO_BACKTRACE=1 LSAN_OPTIONS=suppressions=../leaks \\
              ../ofi/exercise /dev/shm/d one-sided yes several-hosts yes deepest 300 longest 300007
            exit
            fi
            every=(--pattern pingpong,unidirectional,bidirectional --operation send,write,read --window 3 --size 0,4097)
            run patterns --transport verbs "${every[@]}"
            [[ $2 == all ]] || exit 0
            run libfabric --transport ofi "${every[@]}"
            # With no need for ARP the ranks still connect, and it is the first message that is lost.
            ip neigh replace 192.0.2.2 dev veth0 nud permanent lladdr "$(</sys/class/net/veth1/address)"
            ip neigh replace 192.0.2.1 dev veth1 nud permanent lladdr "$(</sys/class/net/veth0/address)"
            tc qdisc add dev veth0 root netem loss 100%
            run lossy --transport verbs --size 8 --device rxe0,rxe1:1 --mtu 1024 --inline 0 --gid-index 1 \\
              --traffic-class 104 --partition-key 0xffff
            """;

    private static final String WRAPPED = "-Wl,--wrap=ibv_open_device,--wrap=ibv_query_pkey,--wrap=ibv_create_cq,"
            + "--wrap=ibv_create_qp,--wrap=ibv_modify_qp,--wrap=ibv_reg_mr_iova2";

    @TempDir
    static Path folder;

    /** The guests get only the CPU time that the other tests leave, so their time limits are long. */
    @BeforeAll
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    static void runInGuest() throws IOException {
        Needs.adapter("verbs");
        Needs.adapter("ofi");
        Needs.program("qemu-system-x86_64", "qemu-system-x86");
        Needs.root();
        // The first use after a build prepares the JVM's class archive, which would take the guest minutes.
        Program.linkgauge(folder, "--version").exited(0);
        Exercise.build(folder, "cc", "verbs", "-libverbs " + WRAPPED, "other-port.c");
        Exercise.build(Files.createDirectory(folder.resolve("ofi")), "cc", "ofi", "-lfabric");
        Files.writeString(folder.resolve("leaks"), AdapterIT.LEAKING_LIBRARIES);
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
    void theAdapterRecoversFromAPeerThatIsStopped() {
        assertThat(ran("abandoned").exited(0).out()).matches(Exercise.PASSED).contains("midway");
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
    void registersEveryBufferWithRelaxedOrdering() {
        assertThat(ran("sanitized").out()).contains("has relaxed ordering").doesNotContain("has strict ordering");
    }

    @Test
    void findsTheInlineSizeOfADeviceThatRefusesWithoutAnErrorNumber() {
        assertThat(ran("tenant").exited(0).out()).matches(Exercise.PASSED).contains("inline 96");
    }

    @Test
    void takesTheFirstPartitionOfWhichThePortIsAFullMember() {
        assertThat(ran("tenant").exited(0).out()).contains("packets have the key 8005", "partition 0x0005");
    }

    @Test
    void fallsBackOnTheFirstKeysWhereTwoPortsChoseDifferentPartitions() {
        assertThat(ran("head").exited(0).out()).matches(Exercise.PASSED).contains("packets have the key ffff");
    }

    @Test
    void explainsPartitionsThatCarryNothing() {
        assertThat(ran("asked").exited(1).err()).containsPattern("key 0x0006 cannot reach rank ., which has 0x0006");
        assertThat(ran("apart").exited(1).err()).contains("cannot reach rank", "--partition-key");
        assertThat(ran("absent").exited(1).err()).contains("no partition key 0x0006", "rxe0/ports/1/pkeys");
    }

    /** It wants every buffer registered, chooses the keys, and by itself asks for a longer queue than soft-RoCE has. */
    @Test
    void theOfiAdapterPassesOnLibfabricsVerbsProvider() {
        assertThat(ran("provider").exited(0).out()).matches(Exercise.PASSED).contains("verbs;ofi_rxm\nrxe0");
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "LINKGAUGE_BY_HAND", matches = ".*", disabledReason = "CI has no time for it")
    void libfabricsVerbsProviderCarriesEveryPatternWithEveryOperation() {
        assertThat(ran("libfabric").exited(0).result().points())
                .filteredOn(point ->
                        point.key().sizeBytes() > 0 || point.key().operation().equals("send"))
                .hasSize(12)
                .allSatisfy(ConformanceIT::assertSound)
                .allSatisfy(point -> assertThat(point.route().protocol()).isEqualTo("verbs;ofi_rxm"));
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
