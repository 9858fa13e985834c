package org.linkgauge.internal.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A real Slurm with the nodes n1 and n2, on the loopback interface of a namespace of its own. */
public final class SlurmCluster implements AutoCloseable {
    private final TestNetwork network;
    private final String configuration;

    public SlurmCluster(Path folder) throws IOException {
        Needs.program("slurmctld", "slurm-wlm");
        Needs.program("munged", "munge");
        network = new TestNetwork(folder, 0);
        configuration = "SLURM_CONF=" + folder.resolve("slurm.conf");
        try {
            start(folder);
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** The start of a command line that runs on the login node. */
    public List<String> login() {
        return Program.words(network.on(TestNetwork.HEAD), List.of("env", configuration));
    }

    @Override
    public void close() {
        network.close();
    }

    private void start(Path folder) throws IOException {
        Files.writeString(folder.resolve("slurm.conf"), """
                ClusterName=test
                SlurmctldHost=head(127.0.0.1)
                SlurmUser=root
                AuthInfo=socket=DIR/munge.sock
                StateSaveLocation=DIR/state
                SlurmdSpoolDir=DIR/%n
                TmpFS=DIR/%n
                SlurmctldPidFile=DIR/controller.pid
                SlurmdPidFile=DIR/%n.pid
                ProctrackType=proctrack/linuxproc
                TaskPlugin=task/none
                SelectType=select/cons_tres
                SlurmdParameters=config_overrides
                ReturnToService=2
                NodeName=n[1-2] NodeHostname=head NodeAddr=127.0.0.1 Port=[17001-17002] CPUs=2
                PartitionName=all Nodes=ALL Default=YES State=UP
                """.replace("DIR", folder.toString()));
        // A namespace sees no cgroups. Left to detect their version, slurmd would not start.
        Files.writeString(folder.resolve("cgroup.conf"), "CgroupPlugin=cgroup/v1\n");
        network.shell(TestNetwork.HEAD, "ip addr add 127.0.0.2/8 dev lo; mkdir state n1 n2; mungekey -c -k munge.key");
        network.daemon(
                TestNetwork.HEAD,
                Program.words(
                        "munged -F -f",
                        Stream.of(
                                        "key-file=munge.key",
                                        "socket=munge.sock",
                                        "pid-file=munge.pid",
                                        "seed-file=munge.seed")
                                .map(option -> "--" + option.replace("=", "=" + folder + "/"))
                                .toList()));
        Program.awaitThat("munge is up", () -> Files.exists(folder.resolve("munge.sock")));
        for (String daemon : List.of("slurmctld -D", "slurmd -D -N n1", "slurmd -D -N n2")) {
            network.daemon(TestNetwork.HEAD, List.of("env", configuration), daemon);
        }
        Program.awaitThat(
                "both nodes are idle",
                () -> Program.run(folder, login(), "sinfo -h -o %t,%D").out().equals("idle,2"));
    }
}
