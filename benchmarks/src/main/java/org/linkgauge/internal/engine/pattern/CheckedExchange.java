package org.linkgauge.internal.engine.pattern;

import java.util.stream.Stream;
import org.linkgauge.internal.engine.link.Link;

/** One whole exchange, before which each rank verifies the last one and all wait for each other. */
final class CheckedExchange implements Runnable {
    private final TransferFactory transfers;
    private final Meeting meeting;
    private final Runnable steps;

    /** Without a next exchange to wait for, only a receipt tells the initiator that what it sent has arrived. */
    private final boolean needsReceipt;

    private final Runnable prelude;
    private boolean met;

    CheckedExchange(Link link, Role role, TransferFactory transfers, boolean initiator) {
        this.transfers = transfers;
        meeting = new Meeting(link, transfers, initiator);
        boolean whole = role.first().isEmpty();
        steps = Ring.chain(
                link,
                whole
                        ? role.cycle()
                        : Stream.concat(role.first().stream(), role.last().stream())
                                .toList());
        prelude = link.chain(role.prelude());
        needsReceipt = whole && role.settling() > 0;
    }

    /** Does what must not be timed. */
    void getReady() {
        if (transfers.isRead()) {
            meeting.meet();
        }
        transfers.checkAndStage();
        meeting.meet();
        prelude.run();
        met = true;
    }

    @Override
    public void run() {
        if (!met) {
            getReady();
        }
        met = false;
        steps.run();
        if (needsReceipt) {
            meeting.report();
        }
    }
}
