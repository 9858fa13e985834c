package org.linkgauge.internal.engine.pattern;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.result.Samples;

/**
 * A ping-pong on a fixed schedule. A probe leaves when it is due, whether or not earlier ones are back, and counts from
 * that moment: so a stall shows in every probe that it held up, and not in one.
 */
public final class PacedProbe {
    /** With more unanswered, the next waits, and that wait counts. */
    private static final int MOST_IN_FLIGHT = 128;
    /** A sleep can last this much longer than asked. */
    private static final long OVERSLEEP_NS = 250_000;

    private final Loop loop;
    private final Transfer[] pings;
    private final boolean[] posted;
    private final Transfer pong;
    private final Histogram histogram = new Histogram(TimeUnit.MINUTES.toNanos(1), 3);
    private long minNs;
    private long maxNs;
    private long totalNs;
    private long sent;
    private long answered;

    /** {@code loop} is the ping-pong's own, whose count it keeps. */
    public PacedProbe(Loop loop, TransferFactory transfers, boolean overlapping) {
        this.loop = loop;
        pings = transfers.sendSingles(overlapping ? MOST_IN_FLIGHT : 1).toArray(Transfer[]::new);
        posted = new boolean[pings.length];
        pong = transfers.receive();
        histogram.setAutoResize(true);
    }

    /**
     * Sends some probes, and waits for all answers.
     *
     * @param gentle whether to leave the core to others between probes
     */
    public Samples run(long count, long intervalNs, boolean gentle, Duration patience) {
        histogram.reset();
        minNs = Long.MAX_VALUE;
        maxNs = 0;
        totalNs = 0;
        sent = 0;
        answered = 0;
        long patienceNs = patience.toNanos();
        long startNs = System.nanoTime() + OVERSLEEP_NS;
        long heardNs = startNs;
        while (answered < count) {
            if (step(count, startNs, intervalNs, gentle)) {
                heardNs = System.nanoTime();
            } else if (sent > answered && System.nanoTime() - heardNs > patienceNs + intervalNs) {
                throw new RunFailure("no probe came back for " + Durations.format(patience)
                        + "; the load starves it, or the link is down");
            }
        }
        for (int slot = 0; slot < pings.length; slot++) {
            if (posted[slot]) {
                pings[slot].await();
                posted[slot] = false;
            }
        }
        loop.count(count);
        return Samples.of(List.of(new Samples.Iteration(count, totalNs)), minNs, maxNs, histogram);
    }

    /** Takes an answer, sends a probe or waits a little. Returns whether it was the first. */
    private boolean step(long count, long startNs, long intervalNs, boolean gentle) {
        if (sent > answered && pong.test()) {
            record(System.nanoTime() - (startNs + answered * intervalNs));
            if (++answered < sent) {
                pong.post();
            }
            return true;
        }
        long earlyNs = startNs + sent * intervalNs - System.nanoTime();
        int slot = (int) (sent % pings.length);
        if (sent < count && earlyNs <= 0 && sent - answered < pings.length && (!posted[slot] || pings[slot].test())) {
            pings[slot].post();
            posted[slot] = true;
            if (sent++ == answered) {
                pong.post();
            }
        } else if (gentle && sent == answered && earlyNs > OVERSLEEP_NS) {
            LockSupport.parkNanos(earlyNs - OVERSLEEP_NS);
        }
        return false;
    }

    private void record(long sampleNs) {
        histogram.recordValue(sampleNs);
        totalNs += sampleNs;
        minNs = Math.min(minNs, sampleNs);
        maxNs = Math.max(maxNs, sampleNs);
    }
}
