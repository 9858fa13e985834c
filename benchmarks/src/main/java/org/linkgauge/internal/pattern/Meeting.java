package org.linkgauge.internal.pattern;

import java.util.List;
import org.linkgauge.internal.link.Link;
import org.linkgauge.internal.link.Step;
import org.linkgauge.internal.link.Transfer;

/** Brings the ranks of a point together through the link itself, with empty messages, so that no clock starts early. */
public final class Meeting {
    private final Runnable report;
    private final Runnable release;

    public Meeting(Link link, Ports ports, boolean starter) {
        List<Ports> partners = starter ? ports.everyPeer() : List.of(ports);
        List<Transfer> in = partners.stream().map(Ports::receiveReceipt).toList();
        List<Transfer> out = partners.stream().map(Ports::sendReceipt).toList();
        report = link.chain(Step.atOnce(starter ? in : out));
        release = link.chain(Step.atOnce(starter ? out : in));
    }

    /** The starter learns that all responders have come this far. */
    public void report() {
        report.run();
    }

    /** No responder goes on before all are here, and the starter goes on last. */
    public void meet() {
        report.run();
        release.run();
        report.run();
    }
}
