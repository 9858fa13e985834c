package org.linkgauge.internal.job;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.job.control.Hub;
import org.linkgauge.internal.job.control.RankError;
import org.linkgauge.internal.job.launch.Processes;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.HostCommands;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.job.rank.Wire;
import org.linkgauge.internal.transport.ChoosesInterfaces;
import org.linkgauge.internal.transport.GpuOptions;

/** The commands of a job that are on their way, and the watch for whatever keeps their replies from coming. */
final class Calls {
    private static final long WATCH_MS = 50;

    /** A long wait looks for trouble less often, as each look takes CPU time that a rank may want. */
    private static final long LONGEST_WATCH_MS = 400;

    /** A dead rank makes its peer fail too, and the peer's complaint may come first. */
    private static final Duration ROOT_CAUSE_WAIT = Duration.ofMillis(100);

    /** Ranks may be waiting inside a library for the one that could not open it. */
    private static final Duration OPENING_WAIT = Duration.ofSeconds(3);

    /** A GPU's context and NCCL show no progress as they start, which can take minutes. They get so many time-outs. */
    private static final int GPU_START_TIMEOUTS = 10;

    /** The words in which libraries say that they could not connect. */
    private static final Pattern NOT_CONNECTED =
            Pattern.compile("(?i)unreachable|connection refused|failed to connect|endpoint timeout");

    private final JobSpec spec;
    private final Hub hub;
    private final Processes processes;
    private final Duration timeout;
    private final String hangs;
    private final IntFunction<String> name;
    private final Queue<Job.Call<?>> outstanding = new ArrayDeque<>();
    private final boolean onGpus;
    private long startSentNs;
    private boolean dismissing;
    private Optional<String> sharedAddress = Optional.empty();

    /** {@code name} says what messages call a rank. */
    Calls(Hub hub, Processes processes, JobSpec spec, IntFunction<String> name) {
        this.spec = spec;
        this.hub = hub;
        this.processes = processes;
        timeout = spec.timeout();
        onGpus = GpuOptions.needGpu(spec.transport(), spec.options());
        hangs = spec.transport()
                .foreignCode()
                .map(code -> code + " hangs or loses data, or the link is down")
                .orElse("the link is down or the library hangs");
        this.name = name;
    }

    /** From now on a rank is expected to go, once it has replied. */
    void dismissing() {
        dismissing = true;
    }

    /** Sends a command. If it fails, so does the wait for any other. */
    <R> Job.Call<R> send(int rank, Command<R> command) {
        Job.Call<R> call = new Job.Call<>(rank, command, hub.call(rank, Wire.encode(command)));
        outstanding.add(call);
        startSentNs = starts(command) ? System.nanoTime() : startSentNs;
        return call;
    }

    <R> R await(Job.Call<R> call) {
        for (long waitMs = WATCH_MS; ; waitMs = Math.min(LONGEST_WATCH_MS, 2 * waitMs)) {
            try {
                byte[] reply = call.reply().get(waitMs, TimeUnit.MILLISECONDS);
                outstanding.remove(call);
                Interruption.check();
                return Wire.decodeReply(call.command(), reply);
            } catch (TimeoutException e) {
                watch();
            } catch (ExecutionException e) {
                outstanding.add(call);
                watch();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new RunFailure("interrupted", e);
            }
        }
    }

    /** Gives the death of a rank the time to become known, and fails if there was one. */
    private void awaitRootCause() {
        do {
            Interruption.pause(ROOT_CAUSE_WAIT);
            watchForLoss();
        } while (hub.inDoubt());
    }

    String explainSilence(String silence) {
        return silence + ", so " + hangs
                + sharedAddress.map(advice -> "; " + advice).orElse("");
    }

    void awaitJoining(List<Integer> ranks) {
        for (int rank : ranks) {
            while (!hub.joined(rank)) {
                Interruption.pause(Duration.ofMillis(5));
                hub.requireRoom();
                watchForLoss();
                for (int ended : processes.ended()) {
                    int blamed = ended == Processes.ALL_RANKS ? rank : ended;
                    throw failure(List.of(blamed), any -> "did not start" + processes.testimony(any));
                }
                if (hub.stalled()) {
                    throw failure(
                            ranks.stream().filter(any -> !hub.joined(any)).toList(),
                            any -> "did not join within " + Durations.format(timeout)
                                    + (any == rank ? processes.testimony(rank) : "")
                                    + "; check that its host is up and reachable, or raise --timeout");
                }
            }
        }
        processes.joined();
        if (spec.transport() instanceof ChoosesInterfaces transport
                && !spec.launcher().local()) {
            List<Job.Call<SharedAddress.Addresses>> asked = ranks.stream()
                    .map(rank -> send(rank, new SharedAddress.Ask()))
                    .toList();
            sharedAddress = SharedAddress.advice(
                    asked.stream().map(this::await).toList(), transport, spec.options(), spec.variables());
        }
    }

    void watch() {
        Interruption.check();
        watchForLoss();
        for (Job.Call<?> call : outstanding) {
            if (call.reply().isCompletedExceptionally()) {
                awaitRootCause();
                throw new RankFailure(name.apply(errorOf(call).rank()) + ": " + wordsOf(call), causesBeside(call));
            }
        }
        boolean starting = onGpus && outstanding.stream().anyMatch(call -> starts(call.command()));
        Duration patience = timeout.multipliedBy(starting ? GPU_START_TIMEOUTS : 1);
        if (hub.stalled() && !hub.inDoubt() && (!starting || System.nanoTime() - startSentNs > patience.toNanos())) {
            String waiting = outstanding.stream()
                    .filter(call -> !call.reply().isDone())
                    .flatMap(call -> Stream.concat(Stream.of(call.rank()), call.command().involves().stream()))
                    .distinct()
                    .sorted()
                    .limit(4)
                    .map(name::apply)
                    .collect(Collectors.joining(" and "));
            // Ctrl-C reaches ssh and mpirun too, and then their end is not the cause.
            Interruption.check();
            throw new Stall("no progress for " + Durations.format(patience)
                    + (waiting.isEmpty() ? "" : " in " + waiting) + ": " + hangs + "; "
                    + sharedAddress.orElse("if one exchange can take that long, raise --timeout"));
        }
    }

    /** A rank opens its GPU and its link by itself, so each that fails there has a fault of its own. Elsewhere the first is to blame. */
    private Map<Integer, String> causesBeside(Job.Call<?> failed) {
        List<Job.Call<?>> alike =
                failed.command() instanceof LinkCommands.Open || failed.command() instanceof HostCommands.Locate
                        ? List.copyOf(outstanding)
                        : List.of(failed);
        settled(alike)
                .completeOnTimeout(null, OPENING_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return alike.stream()
                .filter(call -> call.reply().isCompletedExceptionally())
                .collect(Collectors.toMap(
                        call -> errorOf(call).rank(), call -> "failed: " + wordsOf(call), (first, second) -> first));
    }

    private static CompletableFuture<?> settled(List<? extends Job.Call<?>> calls) {
        return CompletableFuture.allOf(calls.stream().map(Job.Call::reply).toArray(CompletableFuture<?>[]::new))
                .exceptionally(error -> null);
    }

    private void watchForLoss() {
        for (Hub.Loss loss : hub.losses()) {
            if (!dismissing
                    || outstanding.stream()
                            .anyMatch(call ->
                                    call.rank() == loss.rank() && !call.reply().isDone())) {
                ownFault().ifPresent(words -> {
                    Interruption.check();
                    throw new RankFailure(words + ", and so " + name.apply(loss.rank()) + " has ended", Map.of());
                });
                throw failure(List.of(loss.rank()), rank -> explained(loss.cause() + processes.testimony(rank)));
            }
        }
    }

    /** What on this host explains a lost rank. mpirun outlives a rank that dies, so one that is gone went first. */
    private Optional<String> ownFault() {
        return hub.overslept() ? Optional.of("Linkgauge itself was suspended") : processes.starterKilled();
    }

    private static RankError errorOf(Job.Call<?> call) {
        return call.reply().handle((reply, error) -> (RankError) error).join();
    }

    private String wordsOf(Job.Call<?> call) {
        return explained(RunFailure.explain(errorOf(call)));
    }

    String explained(String fault) {
        return sharedAddress
                .filter(advice -> NOT_CONNECTED.matcher(fault).find())
                .map(advice -> fault + "; " + advice)
                .orElse(fault);
    }

    /** The message names the first of the ranks. */
    private RankFailure failure(List<Integer> ranks, Function<Integer, String> cause) {
        Map<Integer, String> causes = ranks.stream().collect(Collectors.toMap(rank -> rank, cause));
        Interruption.check();
        return new RankFailure(name.apply(ranks.get(0)) + " " + causes.get(ranks.get(0)), causes);
    }

    private static boolean starts(Command<?> command) {
        return command instanceof HostCommands.Locate
                || command instanceof LinkCommands.Open
                || command instanceof LinkCommands.Connect;
    }
}
