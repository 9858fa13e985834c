package org.linkgauge.internal.transport.stream;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.spi.TransportProvider;

/**
 * A link with a connection to each peer. Waiting for one transfer moves all that are posted, in both directions: otherwise
 * two ranks that send at once would fill their connections and wait for ever.
 */
public abstract class StreamLink implements Link {
    private final Map<Integer, Queues> byPeer = new LinkedHashMap<>();
    private Queues[] all = {};
    private long activity;
    private volatile boolean abandoned;

    /** Called between two polls while a transfer is pending. */
    protected abstract void rest();

    /** The failure to report when a connection throws. {@code action} is a verb that the peer follows, as "send to". */
    protected abstract RunFailure failure(String action, int peer, Throwable cause);

    protected final void add(int peer, TransportProvider.Connection connection) {
        byPeer.put(peer, new Queues(this, peer, connection));
        all = byPeer.values().toArray(Queues[]::new);
    }

    /** Whether a send is queued on a connection, which is counted in the order of {@link #add}. */
    protected final boolean sending(int connection) {
        return all[connection].sending();
    }

    protected final boolean receiving(int connection) {
        return all[connection].receiving();
    }

    /** Has the owner's next poll or call fail. */
    protected final void markAbandoned() {
        abandoned = true;
    }

    protected final void requireInUse() {
        if (abandoned) {
            throw new RunFailure("the connection was abandoned");
        }
    }

    @Override
    public final void disconnect() {
        requireInUse();
        closeConnections();
    }

    @Override
    public void recover() {
        closeConnections();
        abandoned = false;
    }

    protected void closeConnections() {
        byPeer.values().forEach(Queues::close);
        byPeer.clear();
        all = new Queues[0];
    }

    @Override
    public final Transfer prepare(Messages messages) {
        requireInUse();
        return new StreamTransfer(this, requireNonNull(byPeer.get(messages.peer())), messages);
    }

    @Override
    public final boolean needsProgress() {
        return false;
    }

    @Override
    public final long activity() {
        return activity;
    }

    final void moved(int bytes) {
        activity += bytes;
    }

    final void await(StreamTransfer transfer) {
        requireInUse();
        while (transfer.pending()) {
            poll();
            if (transfer.pending()) {
                rest();
            }
        }
    }

    final void poll() {
        requireInUse();
        for (Queues queues : all) {
            queues.write();
            queues.read();
        }
    }
}
