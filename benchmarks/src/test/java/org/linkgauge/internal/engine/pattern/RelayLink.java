package org.linkgauge.internal.engine.pattern;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;

/** A link between two threads. A send completes at once, as into a large buffer, and arrives after a delay. */
class RelayLink implements Link {
    final AtomicLong sent = new AtomicLong();
    final AtomicLong receivesPosted = new AtomicLong();

    /** How many receives were posted, at each wait for sends. */
    final List<Long> receivesAtSends = new ArrayList<>();

    boolean refusesEarlyMessages;

    private final BlockingQueue<Long> arrivalsNs = new LinkedBlockingQueue<>();
    private RelayLink peer = this;
    private long nsPerByte;
    private long busyUntilNs;

    static List<RelayLink> pair(long nsPerByte) {
        RelayLink a = new RelayLink();
        RelayLink b = new RelayLink();
        a.peer = b;
        b.peer = a;
        a.nsPerByte = nsPerByte;
        b.nsPerByte = nsPerByte;
        return List.of(a, b);
    }

    @Override
    public Transfer prepare(Messages messages) {
        boolean sending = messages.direction() == Messages.Direction.SEND;
        return new Transfer() {
            @Override
            public void post() {
                (sending ? sent : receivesPosted).addAndGet(messages.count());
                for (int i = 0; sending && i < messages.count(); i++) {
                    busyUntilNs = Math.max(busyUntilNs, System.nanoTime()) + nsPerByte * messages.size();
                    peer.arrivalsNs.add(busyUntilNs);
                }
            }

            @Override
            public void await() {
                if (sending) {
                    receivesAtSends.add(receivesPosted.get());
                }
                for (int i = 0; !sending && i < messages.count(); i++) {
                    awaitArrival();
                }
            }

            @Override
            public boolean test() {
                Long dueNs = arrivalsNs.peek();
                return sending || (dueNs != null && System.nanoTime() - dueNs >= 0 && arrivalsNs.remove(dueNs));
            }

            @Override
            public void close() {}
        };
    }

    private void awaitArrival() {
        try {
            long dueNs = requireNonNull(arrivalsNs.poll(30, TimeUnit.SECONDS), "no message came");
            while (System.nanoTime() - dueNs < 0) {
                LockSupport.parkNanos(dueNs - System.nanoTime());
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public byte[] address(int rank) {
        return new byte[0];
    }

    @Override
    public void connect(Map<Integer, byte[]> addresses) {}

    @Override
    public void disconnect() {}

    @Override
    public boolean refusesEarlyMessages() {
        return refusesEarlyMessages;
    }

    @Override
    public void giveWay(boolean shared) {}

    @Override
    public long activity() {
        return sent.get();
    }

    @Override
    public Carrier carrier(int rank) {
        return new Carrier("relay", null, null);
    }

    @Override
    public void close() {}
}
