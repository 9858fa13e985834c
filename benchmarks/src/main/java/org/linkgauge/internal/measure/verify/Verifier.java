package org.linkgauge.internal.measure.verify;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.engine.pattern.Buffering;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.PairTrial;
import org.linkgauge.internal.job.Stall;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.result.Check;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.Route;

/** Verifies one operation and memory pair between ranks 0 and 1 of a job, or one collective among all. */
public final class Verifier {
    private static final int DEEPEST = 32;
    private static final long IN_FLIGHT_BYTES = 8 << 20;
    /** One that is timed, and the two that stop the responder. */
    private static final int EXCHANGES = 3;

    private static final List<Way> WAYS = List.of(
            new Way("one aligned message at a time", 0, false, 0),
            new Way("one unaligned message at a time", 1, false, 1),
            new Way("many unaligned messages in flight", 0, true, 5));

    private static final List<Way> COLLECTIVE_WAYS = List.of(new Way("with new data each time", 0, false, 0));

    private final Job job;
    private final Workload kind;
    private final long seed;
    private final Consumer<String> progress;
    private final Map<Long, Optional<Fault>> tried = new TreeMap<>();
    private Route route = Route.UNKNOWN;
    private @Nullable String skipped;
    private long messages;
    private long bytes;

    /** One way to send a size. Each has fresh buffers, and uses them three times. */
    private record Way(String words, int sender, boolean deep, int misalignment) {}

    private record Fault(Way way, Damage damage) {}

    /** The size and window of {@code kind} do not count. */
    public Verifier(Job job, Workload kind, long seed, Consumer<String> progress) {
        this.job = job;
        this.kind = kind;
        this.seed = seed;
        this.progress = progress;
    }

    /** The sizes worth trying on this link, which it first uses once, so that the library has chosen its protocols. */
    public SortedSet<Long> sizesUpTo(long largest) {
        fails(1);
        return Ranges.telling(
                largest, job.ask(0, new LinkCommands.AskThresholds(1)).all());
    }

    /** A finding for each range of failing sizes. {@code command} gives the command that tries one size. */
    public List<Finding> verify(SortedSet<Long> sizes, LongFunction<String> command) {
        return findings(sizes, this::fails, command);
    }

    /** What is known after a failure of the job: the sizes that were wrong, without the ends of their ranges. */
    public List<Finding> findingsSoFar(LongFunction<String> command) {
        // A size that was not tried counts as passing, so nothing more is sent.
        return tried.isEmpty()
                ? List.of()
                : findings(
                        new TreeSet<>(tried.keySet()),
                        size -> tried.containsKey(fitting(size)) && fails(size),
                        command);
    }

    private List<Finding> findings(SortedSet<Long> sizes, LongPredicate fails, LongFunction<String> command) {
        return Ranges.failing(sizes, fails).stream()
                .map(range -> finding(range, sizes, command.apply(range.first())))
                .toList();
    }

    public Check coverage(int failingRanges) {
        long largest = tried.keySet().stream().max(Long::compare).orElse(0L);
        return new Check(
                workload(largest, DEEPEST).key(),
                route,
                messages == 0 ? 0 : tried.size(),
                messages,
                bytes,
                failingRanges,
                skipped);
    }

    /** The largest size below another that has been sent, if any. */
    Optional<Long> sentBelow(long size) {
        return tried.keySet().stream().filter(sent -> sent < size).max(Long::compare);
    }

    /** That of the first size that hangs, after smaller ones did not. */
    Finding finding(Hang hang, String command) {
        List<Integer> ranks = kind.collective() ? job.ranks() : List.of(0, 1);
        String message = String.format(
                Locale.ROOT,
                "%s: messages hang from %d bytes%s, also in a new job, and larger ones were not verified (%s). To see it again: %s",
                subject(),
                hang.sizeBytes(),
                through(),
                hang.getMessage(),
                command);
        return new Finding(
                "hang", message, ranks, ranks.stream().map(job::host).toList(), evidence(hang.sizeBytes(), command));
    }

    boolean fails(long asked) {
        long size = fitting(asked);
        if (!tried.containsKey(size)) {
            boolean nothingCrosses = size == 0 && kind.operation() != Operation.SEND;
            tried.put(size, nothingCrosses ? Optional.empty() : firstFault(size));
        }
        return requireNonNull(tried.get(size)).isPresent();
    }

    private Optional<Fault> firstFault(long size) {
        progress.accept(workload(size, 1).toString());
        for (Way way : kind.collective() ? COLLECTIVE_WAYS : WAYS) {
            int window = way.deep() ? (int) Math.max(2, Math.min(DEEPEST, IN_FLIGHT_BYTES / Math.max(1, size))) : 1;
            PairTrial.Outcome outcome = send(size, window, way);
            if (outcome instanceof PairTrial.Skipped refusal) {
                skipped = Objects.requireNonNullElse(skipped, "from " + size + " bytes: " + refusal.reason());
                continue;
            }
            messages += (long) EXCHANGES * window;
            bytes += size * EXCHANGES * window;
            if (outcome instanceof PairTrial.Corrupt corrupt) {
                return Optional.of(new Fault(way, corrupt.damage()));
            }
            if (way.sender() == 0 && outcome instanceof PairTrial.Measured measured) {
                route = measured.route();
            }
        }
        return Optional.empty();
    }

    private PairTrial.Outcome send(long size, int window, Way way) {
        Workload workload = workload(size, window)
                .with(new Buffering(1, true, seed, way.misalignment(), messages).verifiedAtOnce());
        // A read is started by the rank that gets the data.
        int initiator = kind.operation() == Operation.READ ? 1 - way.sender() : way.sender();
        try {
            return new PairTrial(job, workload, initiator, 1 - initiator, List.of(0, 1))
                    .run(new TrialCommands.Probe(0));
        } catch (RunFailure e) {
            Interruption.check();
            String message = "with " + size + " bytes, " + way.words() + ": " + e.getMessage();
            throw e instanceof Stall ? new Hang(size, message, e) : new RunFailure(message, e);
        }
    }

    private Workload workload(long size, int window) {
        return new Workload(
                        kind.transport(),
                        kind.pattern(),
                        kind.operation(),
                        kind.memory(),
                        size,
                        kind.collective() ? 1 : window)
                .among(job.ranks().size());
    }

    long fitting(long size) {
        return workload(size, 1).sizeBytes();
    }

    private Finding finding(Ranges.Range range, SortedSet<Long> sizes, String command) {
        Fault fault = requireNonNull(tried.get(fitting(range.first()))).orElseThrow();
        int sender = fault.way().sender();
        String extent = range.first() == range.last()
                ? "of " + range.first() + " bytes"
                : "from " + range.first() + " to " + range.last() + " bytes";
        String message = String.format(
                Locale.ROOT,
                "%s: messages %s%s arrive wrong%s. At %d bytes, %s: %s. To see it again: %s",
                subject(),
                extent,
                range.last() == sizes.last() && sizes.size() > 1 ? " (the largest tried)" : "",
                through(),
                range.first(),
                fault.way().words()
                        + (kind.collective() ? "" : " from " + job.name(sender) + " to " + job.name(1 - sender)),
                fault.damage().describe(),
                command);
        Map<String, Object> evidence = fault.damage().evidence();
        evidence.putAll(evidence(range.first(), command));
        evidence.put("last_size_bytes", range.last());
        List<Integer> ranks = kind.collective() ? job.ranks() : List.of(sender, 1 - sender);
        return new Finding(
                "corrupt-data", message, ranks, ranks.stream().map(job::host).toList(), evidence);
    }

    private String subject() {
        return kind.transport() + " " + (kind.collective() ? kind.pattern() : Names.of(kind.operation())) + ", "
                + kind.memory() + " memory";
    }

    private String through() {
        return job.transport().foreignCode().map(code -> " through " + code).orElse("");
    }

    private Map<String, Object> evidence(long firstBytes, String command) {
        return new TreeMap<>(Map.of(
                "transport",
                kind.transport(),
                "operation",
                Names.of(kind.operation()),
                "pattern",
                kind.pattern(),
                "memory",
                kind.memory().toString(),
                "first_size_bytes",
                firstBytes,
                "command",
                command));
    }
}
