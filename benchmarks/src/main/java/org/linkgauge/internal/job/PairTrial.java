package org.linkgauge.internal.job;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.Lead;
import org.linkgauge.internal.job.rank.LeadCommands;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.job.rank.TrialCommands;
import org.linkgauge.internal.job.rank.Wire;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Samples;

/** One point between ranks that are connected. The initiator {@link Lead leads} it, and the launcher judges what it reports. */
public final class PairTrial {
    private static final double COMPILING_SHARE = 0.02;
    private static final double WAITING_SHARE = 0.1;

    private final Job job;
    private final Workload workload;
    private final int initiator;
    private final int responder;
    private final List<Integer> pair;
    private final Collection<Integer> busy;

    /** What became of a point in one fork. */
    public sealed interface Outcome {}

    /** The point was measured, and its data arrived intact. */
    public record Measured(
            Route route, Samples samples, List<Disturbance> disturbances, TrialCommands.@Nullable OfJmh jmh)
            implements Outcome {}

    /** A rank could not take the point. */
    public record Skipped(String reason) implements Outcome {}

    /** Wrong data arrived, so the times mean nothing. */
    public record Corrupt(Finding finding, Damage damage) implements Outcome {}

    /** {@code busy} holds all ranks that work at the same time, these two among them. In a collective pattern, the others respond too. */
    public PairTrial(Job job, Workload workload, int initiator, int responder, Collection<Integer> busy) {
        this(
                job,
                workload,
                members(workload, initiator, responder),
                workload.collective() ? members(workload, initiator, responder) : busy);
    }

    /** The first of the members starts, and the others respond. */
    public PairTrial(Job job, Workload workload, List<Integer> members, Collection<Integer> busy) {
        this.job = job;
        this.workload = workload;
        this.busy = busy;
        pair = members;
        initiator = members.get(0);
        responder = members.get(1);
    }

    private static List<Integer> members(Workload workload, int initiator, int responder) {
        IntStream others = IntStream.range(0, workload.collective() ? workload.ranks() : 0);
        return IntStream.concat(IntStream.of(initiator, responder), others)
                .distinct()
                .boxed()
                .toList();
    }

    public Outcome run(Schedule schedule) {
        if (!PatternInfo.of(workload.pattern()).timedByAll()) {
            return run(new TrialCommands.Measure(schedule));
        }
        // The responders cannot tell when JMH's warm-up ends, so it comes before the trial.
        Schedule measured = new Schedule(0, schedule.iterations(), schedule.iterationNs(), schedule.leastSamples())
                .profiledBy(schedule.profilers());
        return run(schedule.warmupNs(), new TrialCommands.Measure(measured));
    }

    /** The same, with another way for the initiator to measure. */
    public Outcome run(Command<TrialCommands.Measured> measure) {
        return run(0, measure);
    }

    private Outcome run(long warmupNs, Command<TrialCommands.Measured> measure) {
        job.hardware().watch(initiator, responder);
        LeadCommands.Outcome whole = job.ask(
                initiator,
                new LeadCommands.Whole(order(), job.directory().only(responder), warmupNs, Wire.encode(measure)));
        return whole.refusal() != null ? skipped(whole.refusal()) : judge(requireNonNull(whole.measured()), whole);
    }

    /** Prepares both ranks and sets the responder going, unless one of them refuses. */
    public Optional<Skipped> begin() {
        job.hardware().watch(initiator, responder);
        LeadCommands.Outcome begun = job.ask(
                initiator, new LeadCommands.Begin(order(), job.directory().only(responder)));
        return Optional.ofNullable(begun.refusal()).map(this::skipped);
    }

    /** Stops the responder, now that the initiator has paused, and checks what both received. */
    public Outcome end(TrialCommands.Measured measured) {
        return judge(measured, job.ask(initiator, new LeadCommands.End(order(), measured.stopCount())));
    }

    private Lead.Order order() {
        return new Lead.Order(workload, job.placement().members(pair, busy), true);
    }

    private Skipped skipped(Lead.Refusal refusal) {
        return new Skipped(job.name(refusal.seat()) + ": " + refusal.reason());
    }

    private Outcome judge(TrialCommands.Measured measured, LeadCommands.Outcome ended) {
        Lead.Ending ending = requireNonNull(ended.ending());
        List<Interference> sides = new ArrayList<>(ending.responders());
        sides.add(measured.interference());
        List<TrialCommands.Inspection> inspections = ending.inspections();
        for (int side = pair.size() - 1; side >= 0; side--) {
            Damage damage = inspections.get(side).damage();
            if (damage != null) {
                return new Corrupt(corruption(pair.get(side), damage), damage);
            }
        }
        Route route = job.hardware()
                .complete(
                        route(inspections.get(0), inspections.get(1)),
                        initiator,
                        responder,
                        workload.collective() ? 0 : measured.stopCount() * workload.window() * workload.sizeBytes());
        List<Samples> all = Stream.concat(
                        Stream.of(measured.samples()),
                        inspections.stream().flatMap(seen -> Stream.ofNullable(seen.ownSamples())))
                .toList();
        return new Measured(
                route,
                all.size() == 1
                        ? all.get(0)
                        : Samples.pooled(
                                all,
                                all.stream()
                                        .mapToDouble(Samples::meanNs)
                                        .average()
                                        .orElseThrow()),
                disturbances(sides, measured.jmh()),
                measured.jmh());
    }

    private int peerOf(int rank) {
        return rank == initiator ? responder : initiator;
    }

    /** The side that gets payload in every pattern knows best how that came. */
    private Route route(TrialCommands.Inspection ofSrc, TrialCommands.Inspection ofDst) {
        Carrier src = requireNonNull(ofSrc.carrier());
        Carrier dst = requireNonNull(ofDst.carrier());
        String library = src.library().equals(dst.library()) ? src.library() : src.library() + " and " + dst.library();
        TrialCommands.Inspection getter = workload.operation() == Operation.READ ? ofSrc : ofDst;
        return new Route(
                job.host(initiator),
                job.host(responder),
                src.device(),
                dst.device(),
                library,
                requireNonNull(getter.carrier()).protocol(),
                null,
                getter.nvLinkShare());
    }

    private List<Disturbance> disturbances(List<Interference> sides, TrialCommands.@Nullable OfJmh jmh) {
        boolean shared = order().members().stream().anyMatch(Lead.Member::giveWay);
        return Stream.concat(
                        disturbances(sides, shared).stream(),
                        Stream.of(Disturbance.JMH_DISAGREES).filter(mark -> jmh != null && !jmh.agrees()))
                .toList();
    }

    /** The JVM counts compile time in whole milliseconds, so a single one may be next to nothing. */
    static List<Disturbance> disturbances(List<Interference> sides, boolean sharedCore) {
        Set<Disturbance> found = sharedCore ? EnumSet.of(Disturbance.SHARED_CORE) : EnumSet.noneOf(Disturbance.class);
        for (Interference side : sides) {
            if (side.collections() > 0) {
                found.add(Disturbance.GC);
            }
            if ((side.compilingMs() - 1) * 1e6 > COMPILING_SHARE * side.elapsedNs()) {
                found.add(Disturbance.COMPILATION);
            }
            if (side.suspensions() > 0) {
                found.add(Disturbance.SUSPENDED);
            }
            if (!sharedCore && side.waitingNs() > WAITING_SHARE * side.elapsedNs()) {
                found.add(Disturbance.PREEMPTED);
            }
        }
        return List.copyOf(found);
    }

    private Finding corruption(int receiver, Damage damage) {
        String message = String.format(
                Locale.ROOT,
                "%s: %s received wrong data from %s%s: %s",
                workload,
                job.name(receiver),
                pair.size() > 2 ? "one of the others" : job.name(peerOf(receiver)),
                job.transport().foreignCode().map(code -> " through " + code).orElse(""),
                damage.describe());
        Map<String, Object> evidence = damage.evidence();
        evidence.put("size_bytes", workload.sizeBytes());
        return new Finding(
                "corrupt-data", message, pair, pair.stream().map(job::host).toList(), evidence);
    }
}
