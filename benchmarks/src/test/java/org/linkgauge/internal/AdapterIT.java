package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.testing.Exercise;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/**
 * Each adapter by itself, under the sanitizers: several peers, reconnection, strides, early messages, more messages than
 * a queue holds, and data that is whole the moment a transfer completes. {@link VerbsIT} does the same for verbs.
 */
class AdapterIT {
    /** These leak for themselves. What an adapter allocates has none of them on its stack. */
    static final String LEAKING_LIBRARIES = "leak:libpsm2.so\nleak:libportals.so\n";

    private static final Map<String, Path> PROGRAMS = new ConcurrentHashMap<>();

    @TempDir
    static Path programs;

    @TempDir
    Path folder;

    @Test
    void ucp() throws IOException {
        Needs.adapter("ucp");
        passes("UCX_NET_DEVICES=lo", built("ucp", "-lucp -lucs"), "one-sided yes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"provider shm deepest 500", "provider tcp domain lo"})
    void ofi(String options) throws IOException {
        Needs.adapter("ofi");
        passes("", built("ofi", "-lfabric"), "one-sided yes " + options);
    }

    /** The ranks have a network of their own, in which all packets are dropped at times. */
    @ParameterizedTest
    @CsvSource({
        "ucp, -lucp -lucs, device lo",
        "ofi, -lfabric, provider tcp domain lo longest 64",
        "ofi, -lfabric, provider net domain lo one-sided yes"
    })
    void recoversFromACutLink(String adapter, String libraries, String options) throws IOException {
        Needs.adapter(adapter);
        Needs.root();
        Needs.program("nft", "nftables");
        String cut = "nft 'add table ip t; add chain ip t in { type filter hook input priority 0; policy drop; }'";
        passes(
                // The libraries lose a few bytes with each connection that is dropped.
                List.of(
                        "unshare",
                        "--net",
                        "sh",
                        "-c",
                        "ip link set lo up && UCX_TLS=tcp ASAN_OPTIONS=detect_leaks=0 exec \"$@\"",
                        "sh"),
                built(adapter, libraries),
                Program.words(options, "abandon 20", List.of("cut", cut, "mend", "nft flush ruleset")));
    }

    @ParameterizedTest
    @CsvSource({
        "ucp, -lucp -lucs, device lo, UCX cannot cut off a peer that it reaches over",
        "ofi, -lfabric, provider tcp domain lo, cannot drop messages of more than"
    })
    void refusesToRecoverWhereThatIsUnsafe(String adapter, String libraries, String options, String reason) {
        Needs.adapter(adapter);
        Program.Ran ran = Program.run(
                folder,
                "env IPATH_NO_BACKTRACE=1 UCX_ERROR_SIGNALS=",
                built(adapter, libraries),
                "board abandon 20",
                options);
        assertThat(ran.exited(1).err()).contains(reason);
    }

    @Test
    void psm2() throws IOException {
        Needs.psm2();
        passes(Program.ROOT.resolve("scripts/psm2-loopback"), Exercise.build(folder, "cc", "psm2", "-lpsm2"), "");
    }

    @Test
    @EnabledIf("portalsIsBuilt")
    void portals() throws IOException {
        passes("", Exercise.build(folder, "cc", "portals", "-lportals"), "one-sided yes every-address yes deepest 200");
    }

    /** MPI unloads its plug-ins, after which their many leaks have no name to be told apart by. */
    @ParameterizedTest
    @CsvSource({"openmpi, '--allow-run-as-root --oversubscribe --mca btl self,vader'", "mpich, -genv UCX_NET_DEVICES lo"
    })
    void mpi(String abi, String flags) throws IOException {
        Needs.mpi(abi);
        passes(
                "ASAN_OPTIONS=detect_leaks=0 mpirun." + abi + " -n 3 " + flags,
                Exercise.build(folder, "mpicc." + abi, "mpi", ""),
                "one-sided yes deepest 300");
    }

    static boolean portalsIsBuilt() {
        return Needs.isBuilt("portals");
    }

    private static Path built(String adapter, String libraries) {
        return PROGRAMS.computeIfAbsent(adapter, unused -> {
            try {
                return Exercise.build(Files.createDirectory(programs.resolve(adapter)), "cc", adapter, libraries);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private void passes(Object initiator, Path program, Object options) throws IOException {
        Files.writeString(folder.resolve("leaks"), LEAKING_LIBRARIES);
        Program.Ran ran = Program.run(
                folder,
                "env LSAN_OPTIONS=suppressions=leaks IPATH_NO_BACKTRACE=1 UCX_ERROR_SIGNALS=",
                initiator,
                program,
                "board",
                options);

        assertThat(ran.exited(0).out()).matches(Exercise.PASSED);
    }
}
