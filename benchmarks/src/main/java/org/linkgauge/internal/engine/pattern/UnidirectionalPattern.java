package org.linkgauge.internal.engine.pattern;

import static org.linkgauge.internal.engine.link.Step.await;
import static org.linkgauge.internal.engine.link.Step.post;

import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Scale;

/** A window of messages one way. The clock stops at the receiver's receipt, not when the sends complete. */
record UnidirectionalPattern(PatternInfo info) implements Pattern {

    @Override
    public Scale scale(int window) {
        return new Scale(window, 1);
    }

    @Override
    public Role initiator(TransferFactory transfers) {
        Transfer window = transfers.send();
        Transfer receipt = transfers.receiveReceipt();
        return Role.wholeExchanges(0, post(window), post(receipt), await(window), await(receipt));
    }

    @Override
    public Role responder(TransferFactory transfers) {
        return Role.answering(transfers.receive(), transfers.sendReceipt());
    }
}
