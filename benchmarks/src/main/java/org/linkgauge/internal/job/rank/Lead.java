package org.linkgauge.internal.job.rank;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.platform.host.Interference;

/**
 * Takes some connected ranks through one point, on the driver's thread of one of them. Sweeps, matrices, loads and checks
 * all measure this way.
 */
public final class Lead {
    private final PeerCalls calls;
    private final Order order;
    private final List<Integer> seats;
    private final List<CompletableFuture<Command.Done>> responding = new ArrayList<>();

    /** A rank of a point. For the rest, see {@link TrialCommands.Prepare}. */
    public record Member(int seat, boolean giveWay, int neighbours) {}

    /** The first of the members starts the exchanges, and the others respond. */
    public record Order(Workload workload, List<Member> members, boolean describe) {
        List<Integer> seats() {
            return members.stream().map(Member::seat).toList();
        }
    }

    public record Refusal(int seat, String reason) {}

    /** What disturbed each responder, and what each member saw. */
    public record Ending(List<Interference> responders, List<TrialCommands.Inspection> inspections) {}

    public Lead(PeerCalls calls, Order order) {
        this.calls = calls;
        this.order = order;
        seats = order.seats();
    }

    /** Has all members set up their buffers, unless one of them refuses. */
    public Optional<Refusal> prepare() {
        List<Integer> sorted = seats.stream().sorted().toList();
        List<Integer> group = sorted.get(sorted.size() - 1) == order.workload().ranks() - 1 ? List.of() : sorted;
        Iterator<Member> members = order.members().iterator();
        List<TrialCommands.Readiness> readiness = calls.askEachLocally(seats, seat -> {
            Member member = members.next();
            return new TrialCommands.Prepare(
                    order.workload(),
                    seats.get(sideOfPeer(seat)),
                    seat == initiator(),
                    member.giveWay(),
                    member.neighbours(),
                    group,
                    order.describe());
        });
        for (int side = 0; side < seats.size(); side++) {
            String refusal = readiness.get(side).refusal();
            if (refusal != null) {
                calls.askEachLocally(seats, seat -> new TrialCommands.Release());
                return Optional.of(new Refusal(seats.get(side), refusal));
            }
        }
        if (order.workload().operation() != Operation.SEND) {
            calls.askEach(
                    seats,
                    seat -> new TrialCommands.Aim(
                            readiness.get(sideOfPeer(seat)).keys()));
        }
        return Optional.empty();
    }

    /** Sets the responders going. With a warm-up, the initiator must next get the {@link TrialCommands.Run} that has it. */
    public void respond(@Nullable Effort warmup) {
        responders().forEach(seat -> responding.add(calls.send(seat, new TrialCommands.Respond(warmup))));
    }

    /** Responders that keep their own times cannot tell when a warm-up ends, so it comes before the measurement. */
    void warmUpAll(long warmupNs) {
        if (warmupNs > 0) {
            calls.ask(initiator(), new TrialCommands.Probe(warmupNs));
        }
        calls.askEach(responders(), seat -> new TrialCommands.EndWarmup());
    }

    /** Stops the responders, now that the initiator has paused, and checks and frees all buffers. */
    public Ending end(long stopCount, boolean countRetransmissions) {
        List<Interference> sides = calls.askEach(responders(), seat -> new TrialCommands.Limit(stopCount));
        calls.ask(initiator(), new TrialCommands.Drain(stopCount));
        responding.forEach(calls::await);
        return new Ending(sides, calls.askEachLocally(seats, seat -> new TrialCommands.Close(countRetransmissions)));
    }

    private int initiator() {
        return seats.get(0);
    }

    private List<Integer> responders() {
        return seats.subList(1, seats.size());
    }

    private int sideOfPeer(int seat) {
        return seat == initiator() ? 1 : 0;
    }
}
