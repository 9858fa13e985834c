package org.linkgauge.internal.engine.pattern;

import java.util.List;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Step;
import org.linkgauge.internal.engine.link.Transfer;

/** Brings the ranks of a point together through the link itself, with empty messages, so that no clock starts early. */
public final class Meeting {
    private final Runnable report;
    private final Runnable release;

    public Meeting(Link link, TransferFactory transfers, boolean initiator) {
        List<TransferFactory> partners = initiator ? transfers.everyPeer() : List.of(transfers);
        List<Transfer> in =
                partners.stream().map(TransferFactory::receiveReceipt).toList();
        List<Transfer> out = partners.stream().map(TransferFactory::sendReceipt).toList();
        report = link.chain(Step.atOnce(initiator ? in : out));
        release = link.chain(Step.atOnce(initiator ? out : in));
    }

    /** The initiator learns that all responders have come this far. */
    public void report() {
        report.run();
    }

    /** No responder goes on before all are here, and the initiator goes on last. */
    public void meet() {
        report.run();
        release.run();
        report.run();
    }
}
