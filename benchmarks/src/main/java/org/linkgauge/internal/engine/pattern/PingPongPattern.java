package org.linkgauge.internal.engine.pattern;

import static org.linkgauge.internal.engine.link.Step.await;
import static org.linkgauge.internal.engine.link.Step.post;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Scale;

/** One message there and back. */
record PingPongPattern(PatternInfo info) implements Pattern {
    /** Up to this size a send returns at once, and the harness's few dozen nanoseconds would show. */
    private static final long SHORT_BYTES = 8192;

    @Override
    public int window(long sizeBytes, @Nullable Integer asked) {
        return 1;
    }

    @Override
    public Scale scale(int window) {
        return new Scale(2, 1);
    }

    /**
     * A short message's cycle ends just after its send, so that the clock is read and the sample recorded while it is
     * in flight. A long send returns at a moment that depends on buffering, so its cycle ends with the reply.
     */
    @Override
    public Role initiator(TransferFactory transfers) {
        Transfer ping = transfers.send();
        Transfer pong = transfers.receive();
        if (transfers.sizeBytes() > SHORT_BYTES) {
            return Role.wholeExchanges(0, post(ping), post(pong), await(ping), await(pong));
        }
        return new Role(
                List.of(post(ping), post(pong), await(ping)),
                List.of(await(pong), post(ping), post(pong), await(ping)),
                List.of(await(pong)),
                1);
    }

    @Override
    public Role responder(TransferFactory transfers) {
        return Role.answering(transfers.receive(), transfers.send());
    }
}
