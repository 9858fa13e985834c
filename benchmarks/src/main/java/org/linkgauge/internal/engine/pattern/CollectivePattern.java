package org.linkgauge.internal.engine.pattern;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.link.Collective;
import org.linkgauge.internal.engine.link.Step;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Scale;

/**
 * One of the library's own collectives, on all ranks. Sizes and bandwidths are those of nccl-tests: the size is that of
 * the larger buffer, and the bandwidth is size over time. No rank gets ahead, as each needs the input of all.
 */
record CollectivePattern(PatternInfo info, Collective.Kind kind) implements Pattern {
    /** After a pause the peers are already waiting. */
    private static final int SETTLING = 2;

    CollectivePattern(PatternInfo info) {
        this(
                info,
                Names.choose(
                        "collective",
                        info.name(),
                        List.of(Collective.Kind.values()),
                        kind -> Names.of(kind).replace("-", "")));
    }

    @Override
    public int window(long sizeBytes, @Nullable Integer asked) {
        return asked != null ? asked : 1;
    }

    /** Whole floats, equally many for each rank's part, and at least one. */
    @Override
    public long fit(long sizeBytes, int ranks) {
        long unit = (long) Float.BYTES * (kind == Collective.Kind.ALL_REDUCE ? 1 : ranks);
        return Math.max(1, sizeBytes / unit) * unit;
    }

    @Override
    public Scale scale(int window) {
        return scale(window, 2);
    }

    @Override
    public Scale scale(int window, int ranks) {
        return new Scale(window, 1, (kind == Collective.Kind.ALL_REDUCE ? 2.0 : 1.0) * (ranks - 1) / ranks);
    }

    @Override
    public Role initiator(TransferFactory transfers) {
        Transfer operation = transfers.collective(kind);
        return Role.wholeExchanges(SETTLING, Step.post(operation), Step.await(operation));
    }

    @Override
    public Role responder(TransferFactory transfers) {
        return initiator(transfers);
    }
}
