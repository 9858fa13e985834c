package org.linkgauge.internal.pattern;

import static org.linkgauge.internal.link.Step.await;
import static org.linkgauge.internal.link.Step.post;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.link.Transfer;
import org.linkgauge.internal.result.Scale;

/**
 * A pattern done with one-sided reads. The starter fetches a window from the responder, and the clock stops when it has
 * the data. A request and its reply cannot be timed apart, so the latency of a single read is the whole round trip.
 */
record ReadPattern(Pattern base) implements Pattern {
    @Override
    public String name() {
        return base.name();
    }

    @Override
    public String benchmark() {
        return base.benchmark();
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
    public Role starter(Ports ports) {
        if (twoWay()) {
            return inStep(ports);
        }
        Transfer window = ports.receive();
        Transfer farewell = ports.sendReceipt();
        return Role.wholeExchanges(0, post(window), await(window)).endingWith(farewell);
    }

    @Override
    public Role responder(Ports ports) {
        if (twoWay()) {
            return inStep(ports);
        }
        ports.send();
        return new Role(List.of(), List.of(), List.of(), 0).endingWith(ports.receiveReceipt());
    }

    private boolean twoWay() {
        return base.scale(1).streams() == 2;
    }

    /** Neither side notices being read, so receipts hold them in step: a sample ends when both have their window. */
    private static Role inStep(Ports ports) {
        ports.send();
        Transfer window = ports.receive();
        Transfer theirs = ports.receiveReceipt();
        Transfer ours = ports.sendReceipt();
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
