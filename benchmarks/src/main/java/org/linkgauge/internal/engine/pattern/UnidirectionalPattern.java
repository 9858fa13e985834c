package org.linkgauge.internal.engine.pattern;

import static org.linkgauge.internal.engine.link.Step.await;
import static org.linkgauge.internal.engine.link.Step.post;

import java.util.List;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Scale;

/** A window of messages one way. The clock stops at the receiver's receipt, not when the sends complete. */
record UnidirectionalPattern(PatternInfo info) implements Pattern {

    /** A window of such messages takes a few microseconds, of which reading the clock and recording would be several percent. */
    private static final long SHORT_BYTES = 512;

    @Override
    public Scale scale(int window) {
        return new Scale(window, 1);
    }

    /** With short messages a cycle ends after the sends, so that the clock is read while the receipt is on its way. */
    @Override
    public Role initiator(TransferFactory transfers) {
        Transfer window = transfers.send();
        Transfer receipt = transfers.receiveReceipt();
        if (transfers.sizeBytes() <= SHORT_BYTES && !transfers.checked()) {
            return new Role(
                    List.of(post(window), post(receipt), await(window)),
                    List.of(await(receipt), post(window), post(receipt), await(window)),
                    List.of(await(receipt)),
                    1);
        }
        return Role.wholeExchanges(0, post(window), post(receipt), await(window), await(receipt));
    }

    @Override
    public Role responder(TransferFactory transfers) {
        return Role.answering(transfers.receive(), transfers.sendReceipt());
    }
}
