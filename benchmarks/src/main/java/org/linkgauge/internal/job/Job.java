package org.linkgauge.internal.job;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.control.Directory;
import org.linkgauge.internal.job.control.Hub;
import org.linkgauge.internal.job.control.Node;
import org.linkgauge.internal.job.control.Secrets;
import org.linkgauge.internal.job.launch.Launcher;
import org.linkgauge.internal.job.launch.Processes;
import org.linkgauge.internal.job.launch.ShellLauncher;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.HostCommands;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.job.rank.TreeCommands;
import org.linkgauge.internal.job.rank.Wire;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.Transport;

/**
 * The coordinator of one job. One thread calls it. Every wait ends with the replies, or with a RunFailure that names
 * rank, host and cause; and closing it ends every rank, in whatever state.
 */
public final class Job implements AutoCloseable {

    /** Some libraries can hang as they close. That costs no figure, so it is no failure. */
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(5);

    /** So many ranks dial their parents at a time. */
    private static final int ATTACHED_AT_ONCE = 1024;

    private final JobSpec spec;
    private final Hub hub;
    private final Processes processes = new Processes();
    private final Map<Integer, String> ownHostNames = new HashMap<>();
    private final Calls calls;
    private final Consumer<List<String>> log;
    private final List<String> remarks = new ArrayList<>();
    private @Nullable Placement placement;
    private @Nullable RouteHardware hardware;
    private Directory directory = Directory.of(List.of());
    private List<Endpoint> parts = List.of();

    /** A command on its way. */
    public record Call<R>(int rank, Command<R> command, CompletableFuture<byte[]> reply) {}

    public Job(JobSpec spec) {
        this(spec, lines -> {});
    }

    /** When the job is closed, {@code log} gets all that its ranks and their launcher printed. */
    public Job(JobSpec spec, Consumer<List<String>> log) {
        this.log = log;
        this.spec = spec;
        spec.transport().requireInstalled(spec.options());
        requireDescriptors(spec.launcher());
        hub = new Hub(spec.launcher().ranks(), spec.launcher().local(), spec.controlPort(), spec.timeout());
        calls = new Calls(hub, processes, spec, this::name);
    }

    /** Has each rank play the part of one of a matrix: it takes that one's adapter, and messages use that one's number. */
    public void standFor(List<Endpoint> ranks) {
        parts = ranks;
    }

    /** Starts the ranks, pins them and opens their links. Returns their provenance. */
    public List<RankRecord> start() {
        return start(rank -> Map.of());
    }

    /** The same, with further transport options for each rank, which overrule the job's. */
    public List<RankRecord> start(IntFunction<Map<String, String>> ownOptions) {
        spec.launcher().start(hub.ticket(), processes, hub::joined);
        calls.awaitJoining(ranks());
        List<LinkCommands.Identity> identities = askEach(ranks(), rank -> new LinkCommands.Identify());
        ranks().forEach(rank -> ownHostNames.put(rank, identities.get(rank).host()));
        Placement anywhere = new Placement(identities);
        String token = Secrets.token();
        boolean severalHosts = anywhere.severalHosts();
        InetAddress hubAddress = outwardHubAddress();
        IntFunction<InetAddress> address =
                rank -> hub.addressOf(rank).isLoopbackAddress() ? hubAddress : hub.addressOf(rank);
        growTree(address);
        BiFunction<Integer, Placement, LinkSetup> setup = (rank, placed) -> {
            Map<String, String> options = new TreeMap<>(spec.options());
            options.putAll(ownOptions.apply(rank));
            return new LinkSetup(
                    rank,
                    identities.size(),
                    parts.isEmpty() ? placed.localRank(rank) : parts.get(rank).localRank(),
                    placed.cpu(rank),
                    Network.literal(address.apply(rank)),
                    severalHosts,
                    token,
                    spec.timeout().toMillis(),
                    options);
        };
        String transport = spec.transport().name();
        Placement near = anywhere.near(
                askEach(ranks(), rank -> new HostCommands.Locate(transport, setup.apply(rank, anywhere))));
        placement = near;
        hardware = new RouteHardware(
                near, rank -> ask(rank, new HostCommands.ReadPorts()).byName(), this::name);
        List<RankRecord> records = askEach(
                ranks(),
                rank -> new LinkCommands.Open(transport, setup.apply(rank, near), host(rank), spec.variables()));
        if (spec.transport().needsEveryAddress()) {
            List<Integer> everyone = ranks();
            connect(everyone.stream().collect(Collectors.toMap(rank -> rank, rank -> everyone)));
        }
        return GpuOptions.needGpu(spec.transport(), spec.options())
                ? StagingAgreement.reach(this, spec, records)
                : records;
    }

    public List<Integer> ranks() {
        return IntStream.range(0, spec.launcher().ranks()).boxed().toList();
    }

    public Transport transport() {
        return spec.transport();
    }

    public Placement placement() {
        return requireNonNull(placement, "the job has not started");
    }

    /** Where the ranks listen for each other. */
    public Directory directory() {
        return directory;
    }

    public Duration timeout() {
        return spec.timeout();
    }

    /** What the launcher has had to do on the control channel. */
    public Node.Load load() {
        return hub.load();
    }

    RouteHardware hardware() {
        return requireNonNull(hardware, "the job has not started");
    }

    /** A rank's host, by the name that the user gave it or else by its own. */
    public String host(int rank) {
        return spec.launcher()
                .host(rank)
                .orElseGet(() ->
                        ownHostNames.getOrDefault(rank, spec.launcher().local() ? Host.name() : "an unknown host"));
    }

    /** "rank 1 on n02", for messages. */
    public String name(int rank) {
        return "rank " + (parts.isEmpty() ? rank : parts.get(rank).rank()) + " on " + host(rank);
    }

    /** Connects each rank to its peers. The map must be symmetric. */
    public void connect(Map<Integer, List<Integer>> peers) {
        List<Integer> ranks = List.copyOf(peers.keySet());
        Map<Integer, Map<Integer, byte[]>> addresses = new HashMap<>();
        List<LinkCommands.Addresses> announced =
                askEach(ranks, rank -> new LinkCommands.Announce(requireNonNull(peers.get(rank))));
        for (int i = 0; i < ranks.size(); i++) {
            int rank = ranks.get(i);
            announced
                    .get(i)
                    .byPeer()
                    .forEach((peer, address) -> addresses
                            .computeIfAbsent(peer, unused -> new HashMap<>())
                            .put(rank, address));
        }
        askEach(ranks, rank -> new LinkCommands.Connect(requireNonNull(addresses.get(rank))));
    }

    /** Connects each of the first ranks to every other of them. */
    public void connectAll(int count) {
        List<Integer> group = ranks().subList(0, count);
        connect(group.stream()
                .collect(Collectors.toMap(
                        rank -> rank,
                        rank -> group.stream()
                                .filter(peer -> !peer.equals(rank))
                                .toList())));
    }

    public void disconnect() {
        askEach(ranks(), rank -> new LinkCommands.Disconnect());
    }

    /** Sends a command. If it fails, so does the wait for any other. */
    public <R> Call<R> send(int rank, Command<R> command) {
        return calls.send(rank, command);
    }

    public <R> R await(Call<R> call) {
        return calls.await(call);
    }

    /** Sends a command whose reply may never be due. Only a wait for it notices that it fails. */
    public <R> Call<R> offer(int rank, Command<R> command) {
        return new Call<>(rank, command, hub.call(rank, Wire.encode(command)));
    }

    /** What it may mean that a link has failed with these words, or has fallen silent. */
    public String explain(String fault, boolean silent) {
        return silent ? calls.explainSilence(fault) : calls.explained(fault);
    }

    public <R> R ask(int rank, Command<R> command) {
        return await(send(rank, command));
    }

    /** Commands several ranks at once. The replies are in the order of the ranks given. */
    public <R> List<R> askEach(List<Integer> ranks, IntFunction<Command<R>> command) {
        List<Call<R>> sent =
                ranks.stream().map(rank -> send(rank, command.apply(rank))).toList();
        return sent.stream().map(this::await).toList();
    }

    /** Watches for failure while ranks work without commands. */
    public void watchWhile(BooleanSupplier working) {
        while (working.getAsBoolean()) {
            calls.watch();
            Interruption.pause(Duration.ofMillis(200));
        }
    }

    /** Ends the job in good order. No rank closes its link while another may still need it. */
    public void finish() {
        disconnect();
        calls.dismissing();
        List<Call<Command.Done>> sent = ranks().stream()
                .map(rank -> send(rank, new LinkCommands.Dismiss()))
                .toList();
        long deadlineNs = System.nanoTime() + CLOSING_PATIENCE.toNanos();
        while (!sent.stream().allMatch(call -> call.reply().isDone())) {
            Interruption.pause(Duration.ofMillis(2));
            if (System.nanoTime() - deadlineNs > 0) {
                remarks.add("The library did not close within " + Durations.format(CLOSING_PATIENCE)
                        + ", so the ranks were killed. All had been measured by then.");
                return;
            }
        }
        sent.forEach(this::await);
        hub.close();
        processes.awaitExit(CLOSING_PATIENCE);
    }

    @Override
    public void close() {
        try (hub) {
            processes.close();
        }
        log.accept(Stream.concat(processes.output().stream(), remarks.stream()).toList());
    }

    private void growTree(IntFunction<InetAddress> address) {
        List<Integer> ports = askEach(
                ranks(), rank -> new TreeCommands.Listen(address.apply(rank).isLoopbackAddress()));
        directory = Directory.of(ranks().stream()
                .map(rank -> new InetSocketAddress(address.apply(rank), ports.get(rank)))
                .toList());
        List<Integer> moving = ranks().stream()
                .filter(rank -> !hub.ticket().tree().staysWithHub(rank))
                .toList();
        for (int from = 0; from < moving.size(); from += ATTACHED_AT_ONCE) {
            askEach(
                    moving.subList(from, Math.min(moving.size(), from + ATTACHED_AT_ONCE)),
                    rank -> new TreeCommands.Attach(
                            directory.only(hub.ticket().tree().parent(rank))));
        }
    }

    /** As it joins, each rank takes a socket here, and one that has a shell of its own two pipes more. */
    private static void requireDescriptors(Launcher launcher) {
        long needed =
                Proc.list("/proc/self/fd").size() + (launcher instanceof ShellLauncher ? 3L : 1L) * launcher.ranks();
        long limit = Proc.read("/proc/self/limits").stream()
                .flatMap(String::lines)
                .filter(line -> line.matches("Max open files +\\d+ .*"))
                .mapToLong(line -> Long.parseLong(line.split(" +", 0)[3]))
                .findFirst()
                .orElse(Long.MAX_VALUE);
        if (needed > limit) {
            throw RunFailure.ofDescriptors(launcher.ranks() + " ranks need more than " + needed
                    + " file descriptors in the launcher, which may open " + limit);
        }
    }

    /** Where a rank from another host reached the hub: so others can reach the ranks on the hub's own host there. */
    private InetAddress outwardHubAddress() {
        return ranks().stream()
                .map(hub::addressReachedBy)
                .filter(address -> !address.isLoopbackAddress())
                .findFirst()
                .orElse(InetAddress.getLoopbackAddress());
    }
}
