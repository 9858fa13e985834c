package org.linkgauge.internal.pattern;

import org.linkgauge.internal.link.Link;

/**
 * Runs a role, and counts its exchanges.
 *
 * <p>Only the starter knows when a measurement ends, and payloads carry no header to say so. It pauses and names
 * {@link #stopCount}; the responder is given that {@link #limit} out of band; only then does the starter run up to it.
 * However late the limit comes, the responder cannot pass it, since it cannot go on without the starter.
 */
public final class Loop {
    private final Runnable first;
    private final Runnable cycle;
    private final Runnable last;
    private final Runnable farewell;
    private final boolean passive;
    private final int begunByFirst;
    private final int settling;
    private long begun;
    private volatile long limit = Long.MAX_VALUE;

    public Loop(Link link, Role role) {
        first = link.chain(role.first());
        cycle = link.chain(role.cycle());
        last = link.chain(role.last());
        farewell = link.chain(role.farewell());
        passive = role.cycle().isEmpty();
        begunByFirst = role.first().isEmpty() ? 0 : 1;
        settling = role.settling();
    }

    /** Of a paused starter: the peer may be waiting for the next exchange, and will then post for the one after. */
    public long stopCount() {
        return begun + 2;
    }

    /** Sets the total number of exchanges. Any thread may call it. */
    public void limit(long exchanges) {
        limit = exchanges;
    }

    public long exchanges() {
        return begun;
    }

    /** Exchanges, untimed, up to the limit, which must allow one more. Nothing stays posted afterwards. */
    public void runToLimit() {
        runToLimit(() -> {});
    }

    /** The same, with something to do once the peer has shown itself. */
    public void runToLimit(Runnable afterFirstCycle) {
        enter();
        if (begun < limit) {
            cycle();
        }
        afterFirstCycle.run();
        while (!passive && begun < limit) {
            cycle();
        }
        leave();
        farewell.run();
    }

    int settling() {
        return settling;
    }

    void enter() {
        first.run();
        begun += begunByFirst;
    }

    void cycle() {
        cycle.run();
        begun++;
    }

    void leave() {
        last.run();
    }
}
