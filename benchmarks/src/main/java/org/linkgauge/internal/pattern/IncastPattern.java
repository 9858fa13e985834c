package org.linkgauge.internal.pattern;

import java.util.List;
import java.util.stream.Stream;
import org.linkgauge.internal.link.Step;
import org.linkgauge.internal.link.Transfer;
import org.linkgauge.internal.result.Scale;

/** Bulk traffic from all other ranks of a group to the starter, which asks for each window and so sets the pace. */
final class IncastPattern implements Pattern {
    @Override
    public String name() {
        return "incast";
    }

    @Override
    public String benchmark() {
        return "Unidirectional";
    }

    @Override
    public boolean collective() {
        return true;
    }

    /** Of one sender. */
    @Override
    public Scale scale(int window) {
        return new Scale(window, 1);
    }

    @Override
    public Role starter(Ports ports) {
        List<Ports> senders = ports.everyPeer();
        List<Transfer> transfers = Stream.concat(
                        senders.stream().map(Ports::receive), senders.stream().map(Ports::sendReceipt))
                .toList();
        return Role.wholeExchanges(0, Step.atOnce(transfers).toArray(Step[]::new));
    }

    @Override
    public Role responder(Ports ports) {
        return Role.answering(ports.receiveReceipt(), ports.send());
    }
}
