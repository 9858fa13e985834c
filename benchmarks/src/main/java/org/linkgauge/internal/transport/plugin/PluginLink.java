package org.linkgauge.internal.transport.plugin;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.stream.StreamLink;
import org.linkgauge.spi.TransportProvider;

/**
 * A rank's connections through a user's transport. The lower rank of a pair connects, and first sends the job's token.
 * Every rank takes its peers in rising order, so that calls which block cannot wait for each other in a ring.
 */
final class PluginLink extends StreamLink {
    /** After so many polls, a thread of the transport's own gets a turn on the rank's core. */
    private static final int POLLS_PER_YIELD = 256;

    private final PluginTransport transport;
    private final LinkSetup setup;
    private final InetAddress local;
    private final Map<Integer, TransportProvider.Listener> listeners = new HashMap<>();
    private boolean sharesCore;
    private int polls;

    PluginLink(PluginTransport transport, LinkSetup setup, InetAddress local) {
        this.transport = transport;
        this.setup = setup;
        this.local = local;
    }

    @Override
    public byte[] address(int peer) {
        return peer > setup.rank()
                ? new byte[0]
                : call("listen for", peer, () -> {
                    TransportProvider.Listener listener = transport.provider().listen(local);
                    listeners.put(peer, listener);
                    return listener.address();
                });
    }

    @Override
    public void connect(Map<Integer, byte[]> addresses) {
        new TreeMap<>(addresses).forEach((peer, address) -> {
            add(
                    peer,
                    peer > setup.rank()
                            ? call(
                                    "connect to",
                                    peer,
                                    () -> transport.provider().connect(local, address))
                            : call("accept", peer, () -> {
                                try (TransportProvider.Listener listener = requireNonNull(listeners.remove(peer))) {
                                    return listener.accept();
                                }
                            }));
            greet(peer);
        });
    }

    @Override
    public void giveWay(boolean shared) {
        sharesCore = shared;
    }

    @Override
    public Carrier carrier(int peer) {
        Class<?> type = transport.provider().getClass();
        String version = type.getPackage().getImplementationVersion();
        return new Carrier(type.getName() + (version == null ? "" : " " + version), null, null);
    }

    @Override
    public void close() {
        closeConnections();
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // It is the system call that is wanted, and not a hint.
    protected void rest() {
        if (sharesCore || ++polls % POLLS_PER_YIELD == 0) {
            Thread.yield();
        }
    }

    /** Its author wants the stack trace, which goes to the ranks' log. */
    @Override
    protected RunFailure failure(String action, int peer, Throwable cause) {
        cause.printStackTrace(System.err);
        return new RunFailure(
                transport.foreignCode().orElseThrow() + " could not " + action + " rank " + peer + ": " + cause, cause);
    }

    private void greet(int peer) {
        byte[] token = setup.token().getBytes(StandardCharsets.UTF_8);
        boolean sending = peer > setup.rank();
        byte[] seen = new byte[token.length];
        try (Buffer buffer = MemoryKind.HOST.allocate(token.length);
                Transfer transfer = prepare(new Messages(
                        sending ? Messages.Direction.SEND : Messages.Direction.RECEIVE,
                        peer,
                        buffer,
                        0,
                        token.length,
                        0,
                        1))) {
            buffer.write(0, ByteBuffer.wrap(sending ? token : seen));
            transfer.post();
            transfer.await();
            buffer.read(0, ByteBuffer.wrap(seen));
        }
        if (!MessageDigest.isEqual(token, seen)) {
            throw new RunFailure(transport.foreignCode().orElseThrow()
                    + " delivered wrong data in the first message from rank " + peer + ", or accepted a stranger");
        }
    }

    private <T> T call(String action, int peer, Callable<T> call) {
        try {
            return requireNonNull(call.call(), "it returned null");
        } catch (Exception | LinkageError | AssertionError e) {
            throw failure(action, peer, e);
        }
    }
}
