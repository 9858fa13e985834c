package org.linkgauge.internal.engine.pattern;

import static java.util.Objects.requireNonNull;

import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Link;

/**
 * Runs a role, and counts its exchanges.
 *
 * <p>Only the initiator knows when a measurement ends, and payloads carry no header to say so. It pauses and names
 * {@link #stopCount}; the responder is given that {@link #limit} out of band; only then does the initiator run up to it.
 * However late the limit comes, the responder cannot pass it, since it cannot go on without the initiator.
 */
public final class Loop {
    private final Runnable first;
    private final Runnable cycle;
    private final Runnable last;
    private final Runnable farewell;
    private final @Nullable CheckedExchange checked;
    private final @Nullable LongSupplier selfTimed;
    private final boolean passive;
    private final int begunByFirst;
    private final int settling;
    private long begun;
    private volatile long limit = Long.MAX_VALUE;

    public Loop(Link link, Role role) {
        this(link, role, null);
    }

    /** A loop of whole exchanges, each of which is verified before the next begins. */
    public static Loop checked(Link link, Role role, TransferFactory transfers, boolean initiator) {
        return new Loop(link, Role.wholeExchanges(0), new CheckedExchange(link, role, transfers, initiator));
    }

    private Loop(Link link, Role role, @Nullable CheckedExchange checked) {
        this.checked = checked;
        first = Ring.chain(link, role.first());
        selfTimed = role.prelude().isEmpty() ? null : link.timed(role.prelude(), role.cycle());
        cycle = checked != null
                ? checked
                : Ring.chain(
                        link,
                        Stream.concat(role.prelude().stream(), role.cycle().stream())
                                .toList());
        last = Ring.chain(link, role.last());
        farewell = link.chain(role.farewell());
        passive = checked == null && role.cycle().isEmpty();
        begunByFirst = role.first().isEmpty() ? 0 : 1;
        settling = selfTimed == null ? role.settling() : 0;
    }

    /** Of a paused initiator: the peer may be waiting for the next exchange, and will then post for the one after. */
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

    /** Counts exchanges that the initiator made without this loop. */
    void count(long exchanges) {
        begun += exchanges;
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
        runToLimitAndLeave();
    }

    /** The same, with something to do after so much time and so many exchanges. */
    public void runToLimit(long warmupNs, long warmups, Runnable afterWarmup) {
        long startNs = System.nanoTime();
        enter();
        for (long done = 0; begun < limit && (done < warmups || System.nanoTime() - startNs < warmupNs); done++) {
            cycle();
        }
        afterWarmup.run();
        runToLimitAndLeave();
    }

    private void runToLimitAndLeave() {
        while (!passive && begun < limit) {
            cycle();
        }
        leave();
        farewell.run();
    }

    /** If exchanges are checked, does what must come before the next one's clock starts, and returns true. */
    boolean readyChecked() {
        if (checked != null) {
            checked.getReady();
        }
        return checked != null;
    }

    /** Whether each exchange follows a barrier, and is timed by {@link #timedCycle}. */
    public boolean timesItself() {
        return selfTimed != null;
    }

    /** Makes one exchange, and returns its nanoseconds. */
    public long timedCycle() {
        begun++;
        return requireNonNull(selfTimed).getAsLong();
    }

    boolean atLimit() {
        return begun >= limit;
    }

    /** The calls of the stopwatch in each iteration that give no sample. */
    public int settling() {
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
