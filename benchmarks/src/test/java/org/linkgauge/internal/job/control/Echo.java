package org.linkgauge.internal.job.control;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A rank that answers each call with its own body. */
final class Echo implements RankNode.Owner {
    final RankNode node;
    final List<Byte> served = new CopyOnWriteArrayList<>();
    volatile boolean orphaned;

    private Echo(Ticket ticket, int rank) {
        node = new RankNode(ticket, rank, this, new Reactor());
    }

    static Echo join(Ticket ticket, int rank) {
        Echo echo = new Echo(ticket, rank);
        echo.node.join();
        return echo;
    }

    @Override
    public void serve(RankNode.Request request) {
        served.add(request.body()[0]);
        node.reply(request, request.body());
    }

    @Override
    public long activity() {
        return 0;
    }

    @Override
    public void hubGone() {
        orphaned = true;
    }
}
