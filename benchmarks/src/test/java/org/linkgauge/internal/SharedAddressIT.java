package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.TestNetwork;

/** Hosts that all have Docker's bridge, with the same address. */
class SharedAddressIT {
    private static final String CAUSE = "h1 and h2 both have the address 172.17.0.1 on docker0";
    private static final String FOR_OPEN_MPI = "--env OMPI_MCA_btl_tcp_if_exclude=lo,docker0";

    private static TestNetwork network;

    @TempDir
    Path folder;

    @BeforeAll
    static void startHosts(@TempDir Path keys) throws IOException {
        network = new TestNetwork(keys, 2);
        for (String host : List.of("h1", "h2")) {
            network.shell(host, """
                    ip link add docker0 type bridge; ip addr add 172.17.0.1/16 dev docker0; ip link set docker0 up
                    ip link add outer type veth peer name inner; ip link set outer master docker0 up; ip link set inner up
                    """);
        }
    }

    @AfterAll
    static void stopHosts() {
        Optional.ofNullable(network).ifPresent(TestNetwork::close);
    }

    @Test
    void aLibraryThatHangsIsNotGivenMoreTimeButTheCure() {
        Needs.mpi("openmpi");
        assertThat(run("mpi --mpi openmpi --timeout 8s").exited(3).message())
                .contains("no progress", CAUSE, FOR_OPEN_MPI)
                .doesNotContain("--timeout");
    }

    @Test
    void aLibraryThatCannotConnectIsToldTheCure() {
        Needs.adapter("ucp");
        assertThat(run("ucp --env UCX_TLS=tcp").exited(3).message()).contains(CAUSE, "--interface eth0");
    }

    @Test
    void theCureWorksAndThePathIsNamedAtEverySize() {
        Needs.mpi("openmpi");
        assertThat(run("mpi --mpi openmpi " + FOR_OPEN_MPI).exited(0).result().points())
                .allSatisfy(ConformanceIT::assertSound)
                .extracting(
                        point -> point.route().protocol() + " " + point.route().dstDevice())
                .containsExactly("ob1/tcp eth0", "ob1/tcp eth0", "ob1/tcp eth0");
    }

    private Program.Ran run(String transport) {
        return Program.run(
                folder,
                network.on(TestNetwork.HEAD),
                Program.command(
                        "run --out out --hosts h1,h2 --size 0,1,2",
                        Program.BRIEF,
                        Program.QUICK_JIT,
                        network.sshOptions(folder),
                        "--transport",
                        transport));
    }
}
