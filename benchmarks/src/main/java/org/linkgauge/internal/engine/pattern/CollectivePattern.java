package org.linkgauge.internal.engine.pattern;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.link.Collective;
import org.linkgauge.internal.engine.link.Step;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Scale;

/**
 * One of the library's own collectives, on all ranks. Its bandwidths are those of nccl-tests: the root's larger buffer
 * over the time. Where each rank needs the input of all, none gets ahead, and the operations follow each other at once.
 */
record CollectivePattern(PatternInfo info, Collective.Kind kind) implements Pattern {
    /** After a pause the peers are already waiting. */
    private static final int SETTLING = 2;

    private static final long LATENESS_NS = 1_000_000;

    CollectivePattern(PatternInfo info) {
        this(
                info,
                Names.choose(
                        "collective",
                        info.name().replace("-", ""),
                        List.of(Collective.Kind.values()),
                        kind -> Names.of(kind).replace("-", "")));
    }

    /** A root with several operations under way would run ahead of the others. */
    @Override
    public int window(long sizeBytes, @Nullable Integer asked) {
        return asked != null && info.traffic() != PatternInfo.Traffic.ROOTED ? asked : 1;
    }

    /** Equally many elements for each rank's part, and at least one. */
    @Override
    public long fit(long sizeBytes, int ranks) {
        long unit =
                kind.sums() || kind == Collective.Kind.ALL_GATHER ? (long) Float.BYTES * kind.partsInSize(ranks) : 1;
        return kind == Collective.Kind.BARRIER ? 0 : Math.max(1, sizeBytes / unit) * unit;
    }

    @Override
    public Scale scale(int window) {
        return scale(window, 2);
    }

    @Override
    public Scale scale(int window, int ranks) {
        double others = (ranks - 1.0) / ranks;
        double busFactor = kind == Collective.Kind.ALL_REDUCE ? 2 * others : kind.mostParts(ranks) > 1 ? others : 1;
        return new Scale(window, 1, busFactor, 1, kind.mostParts(ranks) / kind.partsInSize(ranks));
    }

    @Override
    public Role initiator(TransferFactory transfers) {
        return role(transfers, true);
    }

    @Override
    public Role responder(TransferFactory transfers) {
        return role(transfers, false);
    }

    private Role role(TransferFactory transfers, boolean initiator) {
        List<Transfer> window = transfers.collective(kind);
        if (kind == Collective.Kind.BARRIER && transfers.checked()) {
            Meeting meeting = new Meeting(transfers.link(), transfers, initiator);
            transfers.checkAlso(() -> leftEarly(meeting, window.get(0), initiator));
        }
        Role role = Role.wholeExchanges(
                info.timedByAll() ? 0 : SETTLING, Step.atOnce(window).toArray(Step[]::new));
        return info.timedByAll() ? role.after(transfers.barrier()) : role;
    }

    /** A barrier has no data. The initiator comes to it late, and so no rank may be through before that time is over. */
    private static Optional<Damage> leftEarly(Meeting meeting, Transfer barrier, boolean initiator) {
        long startNs = System.nanoTime();
        meeting.report();
        for (long endNs = System.nanoTime() + LATENESS_NS; initiator && System.nanoTime() - endNs < 0; ) {
            LockSupport.parkNanos(LATENESS_NS);
        }
        barrier.post();
        barrier.await();
        return System.nanoTime() - startNs >= 0.9 * LATENESS_NS
                ? Optional.empty()
                : Optional.of(new Damage(Damage.Kind.EARLY, 0, 0, 0, "it left the barrier before all ranks had come"));
    }
}
