package org.linkgauge.internal.measure.verify;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.RankFailure;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.record.JobFrame;
import org.linkgauge.internal.result.Check;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.registry.Transports;

/** Verifies every operation and memory pair of a transport, in as few jobs as it can. */
public final class Verification {
    private final Plan plan;
    private final JobFrame frame;
    private final ProgressBar progress;
    private final Set<Long> hangingFrom = new TreeSet<>();

    /**
     * What to verify.
     *
     * @param operations null for all that a transport has
     * @param patterns null for the stream and, unless operations are named, all collectives of the library
     * @param sizes null for every telling size up to {@code maxBytes}
     * @param oneJob whether mpirun or srun started the ranks, so that there can be no second job
     * @param command the command line that tries one size again
     */
    public record Plan(
            @Nullable List<Operation> operations,
            @Nullable List<Pattern> patterns,
            List<MemoryPair> memories,
            @Nullable List<Long> sizes,
            long maxBytes,
            long seed,
            boolean oneJob,
            BiFunction<JobSpec, Workload, String> command) {}

    public Verification(Plan plan, JobFrame frame, ProgressBar progress) {
        this.plan = plan;
        this.frame = frame;
        this.progress = progress;
    }

    /** A failure is recorded, not thrown. */
    public void verify(JobSpec spec) {
        frame.attempt(spec, () -> operationsByJob(spec).forEach(operations -> verify(spec, operations)));
    }

    /** A library that is opened for one-sided transfers may send differently, so sends go first, in a job of their own. */
    private Collection<List<Operation>> operationsByJob(JobSpec spec) {
        return Objects.requireNonNullElse(plan.operations(), List.of(Operation.values())).stream()
                .filter(operation ->
                        Transports.lack(spec.transport(), operation).isEmpty())
                .sorted()
                .collect(Collectors.groupingBy(
                        operation -> plan.oneJob() || operation == Operation.SEND,
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values();
    }

    private void verify(JobSpec spec, List<Operation> operations) {
        List<Workload> kinds = new ArrayList<>();
        for (Pattern pattern : patterns(spec.transport())) {
            for (Operation operation : operations) {
                // Mixed memory adds no path of a collective's own, and is verified with the stream.
                plan.memories().stream()
                        .filter(memory -> !pattern.collective()
                                || (operation == Operation.SEND
                                        && (plan.patterns() != null || memory.src() == memory.dst())))
                        .forEach(
                                memory -> kinds.add(Workload.of(spec.transport().name(), pattern, memory, 0, 1)
                                        .with(operation)));
            }
        }
        if (kinds.isEmpty()) {
            return;
        }
        int jobsBefore = frame.recording().result().jobs().size();
        try {
            for (Deque<Workload> left = new ArrayDeque<>(kinds); !left.isEmpty(); ) {
                verifyUntilHang(spec, operations, left);
            }
        } catch (RankFailure e) {
            // A library may have one-sided transfers on one network and not on another, and then refuses to open.
            boolean opened = frame.recording().result().jobs().size() > jobsBefore;
            if (opened || plan.operations() != null || operations.contains(Operation.SEND)) {
                throw e;
            }
            kinds.forEach(kind ->
                    frame.recording().add(new Check(kind.key(), Route.UNKNOWN, 0, 0, 0, 0, RunFailure.explain(e))));
        }
    }

    /** Takes kinds off the queue in one job. If one hangs, further jobs find the size from which it does. */
    private void verifyUntilHang(JobSpec spec, List<Operation> operations, Deque<Workload> left) {
        boolean collective = left.stream().anyMatch(Workload::collective);
        Consumer<Consumer<Job>> inNewJob =
                work -> frame.run(spec, 1, rank -> Transports.optionsFor(operations), job -> {
                    job.connectAll(collective ? job.ranks().size() : 2);
                    work.accept(job);
                });
        Deque<Verifier> begun = new ArrayDeque<>();
        try {
            inNewJob.accept(job -> {
                for (; !left.isEmpty(); left.removeFirst()) {
                    begun.addLast(verifier(job, left.getFirst()));
                    verify(begun.getLast(), spec, left.getFirst());
                }
            });
        } catch (Hang hang) {
            Workload kind = left.removeFirst();
            Verifier stuck = begun.getLast();
            long passing = stuck.sentBelow(hang.sizeBytes())
                    .filter(size -> !plan.oneJob())
                    .orElseThrow(() -> hang);
            progress.note("Note: " + kind.ofSize(hang.sizeBytes())
                    + " hangs; new jobs look for the first size that does, and each hang takes a --timeout.");
            List<Verifier> searching = new ArrayList<>();
            Optional<Hang> found = new HangSearch(passing, hang, stuck::fitting, hangingFrom)
                    .search(work -> inNewJob.accept(job -> {
                        Verifier verifier = verifier(job, kind);
                        searching.add(verifier);
                        work.accept(verifier::fails);
                    }));
            LongFunction<String> command = size -> plan.command().apply(spec, kind.ofSize(size));
            List<Finding> known = stuck.findingsSoFar(command);
            Optional<Finding> metMeanwhile = searching.stream()
                    .flatMap(verifier -> verifier.findingsSoFar(command).stream())
                    .findFirst()
                    .filter(unused -> known.isEmpty());
            metMeanwhile.ifPresent(frame.recording()::add);
            Hang first = found.orElseThrow(() -> hang);
            hangingFrom.add(first.sizeBytes());
            frame.recording().add(stuck.finding(first, command.apply(first.sizeBytes())));
            Check sent = stuck.coverage(metMeanwhile.isPresent() ? 1 : known.size());
            frame.recording()
                    .add(new Check(
                            sent.key(),
                            sent.route(),
                            sent.sizes(),
                            sent.messages(),
                            sent.bytes(),
                            sent.failingRanges(),
                            "from " + first.sizeBytes() + " bytes: " + Check.HUNG));
        }
    }

    private Verifier verifier(Job job, Workload kind) {
        return new Verifier(job, kind, plan.seed(), progress::show);
    }

    private List<Pattern> patterns(Transport transport) {
        Stream<Pattern> collectives = PatternInfo.ALL.stream()
                .filter(info -> plan.operations() == null
                        && info.ofLibrary()
                        && transport.lackOf(info).isEmpty())
                .map(info -> Patterns.named(info.name()));
        return plan.patterns() != null
                ? plan.patterns()
                : Stream.concat(Stream.of(Patterns.UNIDIRECTIONAL), collectives).toList();
    }

    private void verify(Verifier verifier, JobSpec spec, Workload kind) {
        LongFunction<String> command = size -> plan.command().apply(spec, kind.ofSize(size));
        List<Finding> findings;
        try {
            findings = verifier.verify(
                    plan.sizes() == null ? verifier.sizesUpTo(plan.maxBytes()) : new TreeSet<>(plan.sizes()), command);
        } catch (RunFailure e) {
            verifier.findingsSoFar(command).forEach(frame.recording()::add);
            throw e;
        }
        findings.forEach(frame.recording()::add);
        Check check = verifier.coverage(findings.size());
        if (kind.collective() && plan.patterns() == null && check.messages() == 0) {
            // Nobody asked for it, and an older library may lack it.
            progress.note("Note: " + kind.pattern() + " is left out, " + check.skipped());
        } else {
            frame.recording().add(check);
        }
    }
}
