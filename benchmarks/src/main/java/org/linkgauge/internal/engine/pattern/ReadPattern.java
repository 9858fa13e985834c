package org.linkgauge.internal.engine.pattern;

import static org.linkgauge.internal.engine.link.Step.await;
import static org.linkgauge.internal.engine.link.Step.post;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Scale;

/**
 * A pattern done with one-sided reads. The initiator fetches a window from the responder, and the clock stops when it has
 * the data. A request and its reply cannot be timed apart, so the latency of a single read is the whole round trip.
 */
record ReadPattern(Pattern base) implements Pattern {
    @Override
    public PatternInfo info() {
        return base.info();
    }

    @Override
    public int window(long sizeBytes, @Nullable Integer asked) {
        return base.window(sizeBytes, asked);
    }

    @Override
    public Scale scale(int window) {
        return new Scale(window, base.scale(window).streams());
    }

    @Override
    public Role initiator(TransferFactory transfers) {
        if (twoWay()) {
            return inStep(transfers);
        }
        Transfer window = transfers.receive();
        Transfer farewell = transfers.sendReceipt();
        return Role.wholeExchanges(0, post(window), await(window)).endingWith(farewell);
    }

    @Override
    public Role responder(TransferFactory transfers) {
        if (twoWay()) {
            return inStep(transfers);
        }
        transfers.send();
        return new Role(List.of(), List.of(), List.of(), 0).endingWith(transfers.receiveReceipt());
    }

    private boolean twoWay() {
        return base.scale(1).streams() == 2;
    }

    /** Neither side notices being read, so receipts hold them in step: a sample ends when both have their window. */
    private static Role inStep(TransferFactory transfers) {
        transfers.send();
        Transfer window = transfers.receive();
        Transfer theirs = transfers.receiveReceipt();
        Transfer ours = transfers.sendReceipt();
        return Role.wholeExchanges(
                BidirectionalPattern.SETTLING,
                post(theirs),
                post(window),
                await(window),
                post(ours),
                await(ours),
                await(theirs));
    }
}
