package org.linkgauge.internal.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.SlurmCluster;
import org.linkgauge.internal.testing.TestNetwork;

/** The places where a campaign runs jobs: two hosts with sshd, and a Slurm. Each is set up on first use. */
final class Site implements AutoCloseable {
    /** Only the data of the tcp transport goes over IPv6 here. */
    static final List<String> DATA = List.of("meta nfproto ipv6");

    private static final int CONTROL_PORT = 7700;
    static final List<String> CONTROL = List.of("tcp dport " + CONTROL_PORT, "tcp sport " + CONTROL_PORT);

    /** The ways to start a job. In the last, the user's own mpirun starts the ranks. */
    enum Start {
        LOCAL,
        SSH,
        OPENMPI,
        MPICH,
        SRUN,
        DIRECT
    }

    private final Path folder;
    private @Nullable TestNetwork network;
    private @Nullable SlurmCluster slurm;

    Site(Path folder) {
        Needs.program("nft", "nftables");
        Needs.mpi("openmpi");
        Needs.mpi("mpich");
        this.folder = folder;
    }

    /** The whole command line of a job of so many ranks, which is started in {@code runFolder}. */
    List<String> command(Start start, int ranks, Path runFolder, List<String> arguments) throws IOException {
        List<String> common = Program.words(arguments, "--control-port", CONTROL_PORT);
        List<String> own = Program.command(common, "--ranks", ranks);
        List<String> head = machines(start).get(0);
        return switch (start) {
            case LOCAL -> Program.words(head, own);
            case SSH -> Program.words(head, own, "--hosts h1,h2", network().sshOptions(runFolder));
            case OPENMPI, MPICH ->
                Program.words(
                        head,
                        own,
                        "--hosts h1,h2 --launcher mpirun --env UCX_TLS=tcp,self --mpi",
                        Names.of(start),
                        network().sshOptions(runFolder));
            case SRUN -> Program.words(head, own, "--launcher srun --hosts n1,n2");
            case DIRECT -> Program.words(head, "mpirun.mpich -launcher fork -n", ranks, Program.command(common));
        };
    }

    /** Silently drops all packets of some kinds, or with none ends that. */
    void cut(Start start, List<String> kinds) throws IOException {
        String rules = kinds.isEmpty()
                ? "flush ruleset"
                : "add table inet cut; add chain inet cut in { type filter hook input priority 0; };"
                        + kinds.stream()
                                .map(kind -> " add rule inet cut in " + kind + " drop;")
                                .collect(Collectors.joining());
        for (List<String> machine : machines(start)) {
            Program.run(folder, machine, List.of("nft", rules)).exited(0);
        }
    }

    /** The packets of the ports at which ranks listen for each other now. */
    List<String> tree(Start start) throws IOException {
        Pattern listening = Pattern.compile("(?:\\*|127\\.0\\.0\\.1]?):(\\d+) .*\"java\"");
        return machines(start).stream()
                .flatMap(machine -> listening
                        .matcher(Program.run(folder, machine, "ss -Hltnp").out())
                        .results())
                .map(found -> found.group(1))
                .filter(port -> !port.equals(Integer.toString(CONTROL_PORT)))
                .flatMap(
                        port -> Stream.of("meta nfproto ipv4 tcp dport " + port, "meta nfproto ipv4 tcp sport " + port))
                .toList();
    }

    /** Waits until Slurm has given back the nodes of the last job. */
    void settle(Start start) {
        if (start == Start.SRUN) {
            Program.awaitThat(
                    "Slurm's queue is empty",
                    () -> Program.run(folder, slurm.login(), "squeue -h").out().isEmpty());
        }
    }

    @Override
    public void close() {
        Optional.ofNullable(network).ifPresent(TestNetwork::close);
        Optional.ofNullable(slurm).ifPresent(SlurmCluster::close);
    }

    private List<List<String>> machines(Start start) throws IOException {
        if (start != Start.SRUN) {
            return Stream.of(TestNetwork.HEAD, "h1", "h2").map(network()::on).toList();
        }
        if (slurm == null) {
            slurm = new SlurmCluster(Files.createDirectory(folder.resolve("slurm")));
        }
        return List.of(slurm.login());
    }

    private TestNetwork network() throws IOException {
        if (network == null) {
            network = new TestNetwork(Files.createDirectory(folder.resolve("network")), 2);
        }
        return network;
    }
}
