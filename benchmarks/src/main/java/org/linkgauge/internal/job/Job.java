package org.linkgauge.internal.job;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.control.Hub;
import org.linkgauge.internal.job.control.Secrets;
import org.linkgauge.internal.job.launch.Processes;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.job.rank.Wire;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.LinkSetup;

/**
 * The coordinator of one job. One thread calls it. Every wait ends with the replies, or with a RunFailure that names
 * rank, host and cause; and closing it ends every rank, in whatever state.
 */
public final class Job implements AutoCloseable {
    private static final long WATCH_MS = 50;

    /** A dead rank makes its peer fail too, and the peer's complaint may come first. */
    private static final Duration ROOT_CAUSE_WAIT = Duration.ofMillis(100);

    /** Ranks may be waiting inside a library for the one that could not open it. */
    private static final Duration OPENING_WAIT = Duration.ofSeconds(3);

    /** Some libraries can hang as they close. That costs no figure, so it is no failure. */
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(5);

    private final JobSpec spec;
    private final Hub hub;
    private final Processes processes = new Processes();
    private final Map<Integer, String> ownHostNames = new HashMap<>();
    private final List<Call<?>> outstanding = new ArrayList<>();
    private final List<String> remarks = new ArrayList<>();
    private @Nullable Placement placement;
    private List<Endpoint> parts = List.of();

    private boolean dismissing;

    /** A command on its way. */
    public record Call<R>(int rank, Command<R> command, CompletableFuture<byte[]> reply) {}

    public Job(JobSpec spec) {
        this.spec = spec;
        spec.transport().requireInstalled(spec.options());
        hub = new Hub(spec.launcher().ranks(), spec.launcher().local(), spec.controlPort(), spec.timeout());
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
        awaitJoining();
        List<LinkCommands.Identity> identities = askEach(ranks(), rank -> new LinkCommands.Identify());
        ranks().forEach(rank -> ownHostNames.put(rank, identities.get(rank).host()));
        Placement placed = new Placement(identities);
        placement = placed;
        String token = Secrets.token();
        boolean severalHosts = placed.severalHosts();
        InetAddress hubAddress = outwardHubAddress();
        List<RankRecord> records = askEach(ranks(), rank -> {
            InetAddress address = hub.addressOf(rank).isLoopbackAddress() ? hubAddress : hub.addressOf(rank);
            Map<String, String> options = new TreeMap<>(spec.options());
            options.putAll(ownOptions.apply(rank));
            LinkSetup setup = new LinkSetup(
                    rank,
                    identities.size(),
                    parts.isEmpty() ? placed.localRank(rank) : parts.get(rank).localRank(),
                    placed.cpu(rank),
                    Network.literal(address),
                    severalHosts,
                    token,
                    spec.timeout().toMillis(),
                    options);
            return new LinkCommands.Open(spec.transport().name(), setup, host(rank), spec.variables());
        });
        if (spec.transport().needsEveryAddress()) {
            List<Integer> everyone = ranks();
            connect(everyone.stream().collect(Collectors.toMap(rank -> rank, rank -> everyone)));
        }
        return GpuOptions.needGpu(spec.transport(), spec.options())
                ? StagingAgreement.reach(this, spec.options(), records)
                : records;
    }

    public List<Integer> ranks() {
        return IntStream.range(0, spec.launcher().ranks()).boxed().toList();
    }

    public Placement placement() {
        return requireNonNull(placement, "the job has not started");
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
        Call<R> call = new Call<>(rank, command, hub.call(rank, Wire.encode(command)));
        outstanding.add(call);
        return call;
    }

    public <R> R await(Call<R> call) {
        while (true) {
            try {
                byte[] reply = call.reply().get(WATCH_MS, TimeUnit.MILLISECONDS);
                outstanding.remove(call);
                Interruption.check();
                return Wire.decodeReply(call.command(), reply);
            } catch (TimeoutException | ExecutionException e) {
                watch();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new RunFailure("interrupted", e);
            }
        }
    }

    /** Waits until each call has its reply or its error, or nothing moves any more. Only a lost rank makes it fail. */
    public void awaitSettled(List<? extends Call<?>> calls) {
        CompletableFuture<?> all = settled(calls);
        while (!all.isDone() && !hub.stalled()) {
            all.copy().completeOnTimeout(null, WATCH_MS, TimeUnit.MILLISECONDS).join();
            Interruption.check();
            watchForLoss();
        }
        if (fault(calls).isPresent()) {
            Interruption.pause(ROOT_CAUSE_WAIT);
            watchForLoss();
        }
    }

    /** What went wrong with settled calls, unless all have their replies. */
    public Optional<String> fault(List<? extends Call<?>> calls) {
        Optional<String> error = calls.stream()
                .filter(call -> call.reply().isCompletedExceptionally())
                .findFirst()
                .map(call -> name(call.rank()) + ": " + errorOf(call));
        return error.isPresent() || calls.stream().allMatch(call -> call.reply().isDone())
                ? error
                : Optional.of("no progress for " + Durations.format(spec.timeout()));
    }

    public <R> R ask(int rank, Command<R> command) {
        return await(send(rank, command));
    }

    /** Commands several ranks at once. The replies are in the order of the ranks given. */
    public <R> List<R> askEach(List<Integer> ranks, IntFunction<Command<R>> command) {
        List<Call<R>> calls =
                ranks.stream().map(rank -> send(rank, command.apply(rank))).toList();
        return calls.stream().map(this::await).toList();
    }

    /** Watches for failure while ranks work without commands. */
    public void watchWhile(BooleanSupplier working) {
        while (working.getAsBoolean()) {
            watch();
            Interruption.pause(Duration.ofMillis(4 * WATCH_MS));
        }
    }

    /** Ends the job in good order. No rank closes its link while another may still need it. */
    public void finish() {
        disconnect();
        dismissing = true;
        List<Call<Command.Done>> calls = ranks().stream()
                .map(rank -> send(rank, new LinkCommands.Dismiss()))
                .toList();
        long deadlineNs = System.nanoTime() + CLOSING_PATIENCE.toNanos();
        while (!calls.stream().allMatch(call -> call.reply().isDone())) {
            Interruption.pause(Duration.ofMillis(2));
            if (System.nanoTime() - deadlineNs > 0) {
                remarks.add("The library did not close within " + Durations.format(CLOSING_PATIENCE)
                        + ", so the ranks were killed. All had been measured by then.");
                return;
            }
        }
        calls.forEach(this::await);
        processes.awaitExit(CLOSING_PATIENCE);
    }

    /** All that the ranks and their launcher printed. */
    public List<String> output() {
        return Stream.concat(processes.output().stream(), remarks.stream()).toList();
    }

    @Override
    public void close() {
        try (hub) {
            processes.close();
        }
    }

    private void awaitJoining() {
        for (int rank : ranks()) {
            while (!hub.joined(rank)) {
                Interruption.pause(Duration.ofMillis(5));
                watchForLoss();
                for (int ended : processes.ended()) {
                    int blamed = ended == Processes.ALL_RANKS ? rank : ended;
                    throw failure(List.of(blamed), any -> "did not start" + processes.testimony(any));
                }
                if (hub.stalled()) {
                    throw failure(
                            ranks().stream().filter(any -> !hub.joined(any)).toList(),
                            any -> "did not join within " + Durations.format(spec.timeout())
                                    + (any == rank ? processes.testimony(rank) : "")
                                    + "; check that its host is up and reachable, or raise --timeout");
                }
            }
        }
        processes.joined();
    }

    /** Where a rank from another host reached the hub: so others can reach the ranks on the hub's own host there. */
    private InetAddress outwardHubAddress() {
        return ranks().stream()
                .map(hub::addressReachedBy)
                .filter(address -> !address.isLoopbackAddress())
                .findFirst()
                .orElse(InetAddress.getLoopbackAddress());
    }

    private void watch() {
        Interruption.check();
        watchForLoss();
        for (Call<?> call : outstanding) {
            if (call.reply().isCompletedExceptionally()) {
                Interruption.pause(ROOT_CAUSE_WAIT);
                watchForLoss();
                throw new RankFailure(name(call.rank()) + ": " + errorOf(call), causesBeside(call));
            }
        }
        if (hub.stalled()) {
            String waiting = outstanding.stream()
                    .filter(call -> !call.reply().isDone())
                    .map(Call::rank)
                    .distinct()
                    .sorted()
                    .limit(4)
                    .map(this::name)
                    .collect(Collectors.joining(" and "));
            throw failure(
                    "no progress for " + Durations.format(spec.timeout()) + (waiting.isEmpty() ? "" : " in " + waiting)
                            + ": the link is down or the library hangs; if one exchange can take that long, raise --timeout");
        }
    }

    /** A rank opens its link by itself, so each that fails there has a fault of its own. Elsewhere the first is to blame. */
    private Map<Integer, String> causesBeside(Call<?> failed) {
        List<Call<?>> alike =
                failed.command() instanceof LinkCommands.Open ? List.copyOf(outstanding) : List.of(failed);
        settled(alike)
                .completeOnTimeout(null, OPENING_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return alike.stream()
                .filter(call -> call.reply().isCompletedExceptionally())
                .collect(Collectors.toMap(Call::rank, call -> "failed: " + errorOf(call)));
    }

    private static CompletableFuture<?> settled(List<? extends Call<?>> calls) {
        return CompletableFuture.allOf(calls.stream().map(Call::reply).toArray(CompletableFuture<?>[]::new))
                .exceptionally(error -> null);
    }

    /** A dismissed rank is expected to go, once it has replied. */
    private void watchForLoss() {
        for (Hub.Loss loss : hub.losses()) {
            if (!dismissing
                    || outstanding.stream()
                            .anyMatch(call ->
                                    call.rank() == loss.rank() && !call.reply().isDone())) {
                ownFault().ifPresent(words -> {
                    Interruption.check();
                    throw new RankFailure(words + ", and so " + name(loss.rank()) + " has ended", Map.of());
                });
                throw failure(List.of(loss.rank()), rank -> loss.cause() + processes.testimony(rank));
            }
        }
    }

    /** What on this host explains a lost rank. mpirun outlives a rank that dies, so one that is gone went first. */
    private Optional<String> ownFault() {
        return hub.overslept() ? Optional.of("Linkgauge itself was suspended") : processes.starterKilled();
    }

    private static String errorOf(Call<?> call) {
        return call.reply().handle((reply, error) -> RunFailure.explain(error)).join();
    }

    /** The message names the first of the ranks. */
    private RankFailure failure(List<Integer> ranks, Function<Integer, String> cause) {
        Map<Integer, String> causes = ranks.stream().collect(Collectors.toMap(rank -> rank, cause));
        Interruption.check();
        return new RankFailure(name(ranks.get(0)) + " " + causes.get(ranks.get(0)), causes);
    }

    /** Ctrl-C reaches ssh and mpirun too, and then their end is not the cause. */
    private static RunFailure failure(String message) {
        Interruption.check();
        return new RunFailure(message);
    }
}
