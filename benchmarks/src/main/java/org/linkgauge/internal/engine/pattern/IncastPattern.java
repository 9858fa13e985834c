package org.linkgauge.internal.engine.pattern;

import java.util.List;
import java.util.stream.Stream;
import org.linkgauge.internal.engine.link.Step;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Scale;

/** Bulk traffic from all other ranks of a group to the initiator, which asks for each window and so sets the pace. */
final class IncastPattern implements Pattern {
    static final String NAME = "incast";

    @Override
    public PatternInfo info() {
        return new PatternInfo(NAME, PatternInfo.UNIDIRECTIONAL.benchmark(), PatternInfo.Traffic.ALL_PAIRS, null);
    }

    /** Of one sender. */
    @Override
    public Scale scale(int window) {
        return new Scale(window, 1);
    }

    @Override
    public Role initiator(TransferFactory transfers) {
        List<TransferFactory> senders = transfers.everyPeer();
        List<Transfer> all = Stream.concat(
                        senders.stream().map(TransferFactory::receive),
                        senders.stream().map(TransferFactory::sendReceipt))
                .toList();
        return Role.wholeExchanges(0, Step.atOnce(all).toArray(Step[]::new));
    }

    @Override
    public Role responder(TransferFactory transfers) {
        return Role.answering(transfers.receiveReceipt(), transfers.send());
    }
}
