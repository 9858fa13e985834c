package org.linkgauge.internal.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Hosts h1, h2... in network namespaces, each with its own name and sshd, on a bridge in a further namespace, the head.
 * Host N has 10.77.0.N on eth0. Nothing leaves these namespaces.
 */
public final class TestNetwork implements AutoCloseable {
    public static final String HEAD = "head";

    private static final AtomicInteger NETWORKS = new AtomicInteger();

    private final String prefix = "lg" + ProcessHandle.current().pid() + "-" + NETWORKS.incrementAndGet() + "-";
    private final Path folder;
    private final List<String> namespaces = new ArrayList<>();
    private final List<Program> daemons = new ArrayList<>();

    /** {@code folder} is for its keys and logs. */
    public TestNetwork(Path folder, int hosts) throws IOException {
        Needs.root();
        Needs.program("ip", "iproute2");
        Needs.program("sshd", "openssh-server");
        this.folder = folder;
        try {
            writeFiles(hosts);
            addNamespace(HEAD);
            shell(HEAD, "ip link add br0 type bridge; ip addr add 10.77.0.254/24 dev br0; ip link set br0 up");
            for (int host = 1; host <= hosts; host++) {
                addHost("h" + host, host);
            }
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** The start of a command line that runs on a host or the head. */
    public List<String> on(String host) {
        String setup = "hostname " + host + " && mount --bind \"$0\" /etc/hosts && exec \"$@\"";
        return List.of(
                "ip",
                "netns",
                "exec",
                prefix + host,
                "unshare",
                "--uts",
                "sh",
                "-c",
                setup,
                folder.resolve("hosts").toString());
    }

    /** The options with which Linkgauge, started in a folder, reaches the hosts, and marks its ranks there as that folder's. */
    public List<String> sshOptions(Path runFolder) {
        return List.of("--ssh", "ssh -F " + folder.resolve("ssh_config"), "--env", "LINKGAUGE_TEST=" + runFolder);
    }

    public String shell(String host, String script) {
        return Program.run(folder, on(host), List.of("sh", "-ec", script))
                .exited(0)
                .out();
    }

    /** Gives a host an interface on a bridge of the head. */
    public void plug(String host, String device, String bridge, String address) {
        String port = host + "-" + device;
        shell(
                HEAD,
                "ip link add " + port + " type veth peer name " + device + " netns " + prefix + host + "; ip link set "
                        + port + " master " + bridge + " up");
        shell(host, "ip addr add " + address + " dev " + device + "; ip link set " + device + " up");
    }

    /** Limits what a host sends on eth0. */
    public void shape(String host, int megabits) {
        shell(host, "tc qdisc replace dev eth0 root tbf rate " + megabits + "mbit burst 32kb latency 50ms");
    }

    /** Starts a program on a host. It ends with the network. */
    public Program daemon(String host, Object... command) {
        Program daemon = Program.start(folder, on(host), Program.words(command));
        daemons.add(daemon);
        return daemon;
    }

    public void awaitListening(String host, int port) {
        Program.awaitThat(
                host + " listens on " + port,
                () -> !shell(host, "ss -Hltn sport = " + port).isEmpty());
    }

    @Override
    public void close() {
        daemons.forEach(Program::close);
        namespaces.forEach(name -> Program.run(folder, "ip netns delete", name).exited(0));
    }

    private void addNamespace(String host) {
        Program.run(folder, "ip netns add", prefix + host).exited(0);
        namespaces.add(prefix + host);
        shell(host, "ip link set lo up");
    }

    private void addHost(String host, int number) {
        addNamespace(host);
        plug(host, "eth0", "br0", "10.77.0." + number + "/24");
        shell(host, "ip addr add fd77::" + number + "/64 dev eth0 nodad");
        daemon(host, "/usr/sbin/sshd -D -e -f", folder.resolve("sshd_config"));
        awaitListening(host, 22);
    }

    private void writeFiles(int hosts) throws IOException {
        Files.createDirectories(Path.of("/run/sshd"));
        Program.run(folder, "ssh-keygen -q -t ed25519 -f key -N", List.of("")).exited(0);
        Files.writeString(
                folder.resolve("hosts"),
                "127.0.0.1 localhost\n10.77.0.254 head\n"
                        + IntStream.rangeClosed(1, hosts)
                                .mapToObj(host -> "10.77.0." + host + " h" + host + "\n")
                                .collect(Collectors.joining()));
        // An empty HOME keeps the login scripts of this machine's root out of the test.
        Files.writeString(folder.resolve("sshd_config"), """
                HostKey DIR/key
                AuthorizedKeysFile DIR/key.pub
                PidFile none
                StrictModes no
                UsePAM no
                PasswordAuthentication no
                SetEnv HOME=DIR
                """.replace("DIR", folder.toString()));
        Files.writeString(folder.resolve("ssh_config"), """
                IdentityFile DIR/key
                IdentitiesOnly yes
                KexAlgorithms curve25519-sha256
                UserKnownHostsFile DIR/known_hosts
                StrictHostKeyChecking accept-new
                LogLevel ERROR
                """.replace("DIR", folder.toString()));
    }
}
