package org.linkgauge.internal.engine.pattern;

import static org.linkgauge.internal.engine.link.Step.await;
import static org.linkgauge.internal.engine.link.Step.post;

import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Scale;

/** Both sides send a window at once. Neither begins a window before it has the other's last, so no receipt is needed. */
record BidirectionalPattern(PatternInfo info) implements Pattern {
    /** After a pause the peer's window is already here: the first cycle is too short, and the second makes up for it. */
    static final int SETTLING = 2;

    @Override
    public Scale scale(int window) {
        return new Scale(window, 2);
    }

    @Override
    public Role initiator(TransferFactory transfers) {
        Transfer in = transfers.receive();
        Transfer out = transfers.send();
        return Role.wholeExchanges(SETTLING, post(in), post(out), await(out), await(in));
    }

    @Override
    public Role responder(TransferFactory transfers) {
        return initiator(transfers);
    }
}
