package org.linkgauge.internal.engine.pattern;

import static org.linkgauge.internal.engine.link.Step.await;
import static org.linkgauge.internal.engine.link.Step.post;

import java.util.List;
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

    /**
     * The peer's next window can arrive as soon as this side's sends are complete. Where it must find its receives, they
     * are posted before those sends are awaited, which is a round trip before it can come.
     */
    @Override
    public Role initiator(TransferFactory transfers) {
        Transfer in = transfers.receive();
        Transfer out = transfers.send();
        if (transfers.link().refusesEarlyMessages() && !transfers.checked()) {
            return new Role(
                    List.of(post(in), post(out)),
                    List.of(await(in), post(in), await(out), post(out)),
                    List.of(await(in), await(out)),
                    SETTLING);
        }
        return Role.wholeExchanges(SETTLING, post(in), post(out), await(out), await(in));
    }

    @Override
    public Role responder(TransferFactory transfers) {
        return initiator(transfers);
    }
}
