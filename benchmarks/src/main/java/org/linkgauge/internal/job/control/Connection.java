package org.linkgauge.internal.job.control;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Installation;

/**
 * One end of a control connection. It never blocks, so a stopped rank or a stranger holds up nobody, and it passes on
 * nothing before the other end has proved that it knows the job's secret. Its node's lock guards it.
 */
final class Connection {
    static final int STRANGER = -2;

    private static final int INBOX_BYTES = 4096;
    private static final byte[] BUILD = Installation.build().getBytes(StandardCharsets.UTF_8);

    private final Node node;
    private final SocketChannel channel;
    private final SelectionKey key;
    private final boolean dialled;
    private final byte[] nonce = Secrets.nonce();
    private final ByteBuffer inbox = ByteBuffer.allocate(INBOX_BYTES);
    private final Queue<ByteBuffer> outbox = new ArrayDeque<>();
    private final List<Frame> held = new ArrayList<>();
    private final CompletableFuture<Connection> proven = new CompletableFuture<>();
    private byte @Nullable [] callerNonce;
    private @Nullable Frame arriving;
    private int arrivedBytes;
    private int peer;
    private boolean watched;
    private boolean open = true;

    /** For how long nothing has come, not counting time in which this process stood still. */
    long silentNs;

    /** What a child last said of the activity in its subtree. */
    long activity;

    /** A connection that was accepted, from a {@link #STRANGER}, or one that is being dialled. */
    Connection(Node node, SocketChannel channel, int peer, boolean watched) throws IOException {
        this.node = node;
        this.channel = channel;
        this.peer = peer;
        this.watched = watched;
        dialled = peer != STRANGER;
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        key = node.reactor().register(channel, dialled ? 0 : SelectionKey.OP_READ, this::ready);
    }

    void dial(InetSocketAddress address) {
        try {
            if (channel.connect(address) || channel.finishConnect()) {
                greet();
            } else {
                listenFor(SelectionKey.OP_CONNECT);
            }
        } catch (IOException | UnsupportedAddressTypeException e) {
            close(e instanceof IOException fault ? fault : new IOException("this host has no IPv6", e));
        }
    }

    int peer() {
        return peer;
    }

    boolean dialled() {
        return dialled;
    }

    /** Whether it joins a child to its parent, who pings it. Any other is a shortcut, whose end means nothing. */
    boolean watched() {
        return watched;
    }

    boolean isProven() {
        return proven.isDone() && !proven.isCompletedExceptionally();
    }

    /** It fails with an IOException if the connection ends first. */
    CompletableFuture<Connection> proven() {
        return proven;
    }

    /** Whether the kernel has not yet taken all that was written. */
    boolean busy() {
        return !outbox.isEmpty();
    }

    Socket socket() {
        return channel.socket();
    }

    void send(Frame frame) {
        if (isProven()) {
            write(frame);
        } else {
            held.add(frame);
        }
    }

    void close(IOException cause) {
        if (open) {
            open = false;
            try {
                channel.close();
            } catch (IOException e) {
                cause.addSuppressed(e);
            }
            node.reactor().wake();
            node.forget(this, cause);
            proven.completeExceptionally(cause);
        }
    }

    private void ready() {
        synchronized (node) {
            try {
                if (open && channel.isConnectionPending()) {
                    if (channel.finishConnect()) {
                        greet();
                    }
                } else if (open) {
                    flush();
                    read();
                }
            } catch (IOException e) {
                close(e);
            }
        }
    }

    private void greet() {
        listenFor(SelectionKey.OP_READ);
        write(new Frame(Frame.HELLO, 0, nonce));
    }

    private void listenFor(int interest) {
        if (key.interestOps() != interest) {
            key.interestOps(interest);
            node.reactor().wake();
        }
    }

    private void write(Frame frame) {
        if (open) {
            node.count(frame);
            outbox.add(frame.encode());
            try {
                flush();
            } catch (IOException e) {
                // Reading fails too, once it has brought what the peer sent before it went.
                outbox.clear();
            }
        }
    }

    private void flush() throws IOException {
        while (!outbox.isEmpty()) {
            channel.write(outbox.element());
            if (outbox.element().hasRemaining()) {
                break;
            }
            outbox.remove();
        }
        listenFor(SelectionKey.OP_READ | (busy() ? SelectionKey.OP_WRITE : 0));
    }

    private void read() throws IOException {
        ByteBuffer into =
                arriving == null ? inbox : ByteBuffer.wrap(arriving.body()).position(arrivedBytes);
        int count = channel.read(into);
        if (count < 0) {
            throw new EOFException("it hung up");
        }
        silentNs = count > 0 && isProven() ? 0 : silentNs;
        arrivedBytes += arriving == null ? 0 : count;
        inbox.flip();
        while (open && (arriving != null || inbox.remaining() >= Frame.HEADER_BYTES)) {
            if (arriving == null) {
                arriving = Frame.begin(inbox, isProven() ? Frame.MAX_BYTES : Frame.MAX_HANDSHAKE_BYTES);
                arrivedBytes = Math.min(inbox.remaining(), arriving.body().length);
                inbox.get(arriving.body(), 0, arrivedBytes);
            }
            Frame frame = arriving;
            if (arrivedBytes < frame.body().length) {
                break;
            }
            arriving = null;
            node.count(frame);
            if (isProven()) {
                node.receive(frame, this);
            } else if (dialled) {
                answerChallenge(frame);
            } else {
                examineCaller(frame);
            }
        }
        inbox.compact();
    }

    private void answerChallenge(Frame frame) throws IOException {
        byte[] answer = Arrays.copyOf(frame.body(), Secrets.PROOF_BYTES + Secrets.NONCE_BYTES);
        byte[] theirs = Arrays.copyOfRange(answer, Secrets.PROOF_BYTES, answer.length);
        if (!proves(answer, listenerName(peer), nonce, theirs)) {
            throw new IOException("it does not know this job's secret");
        }
        byte[] proof = Secrets.proof(node.ticket().secret(), callerName(node.number(), peer), nonce, theirs);
        write(new Frame(watched ? Frame.JOIN : Frame.VISIT, node.number(), Secrets.join(proof, BUILD)));
        held.forEach(this::write);
        held.clear();
        proven.complete(this);
    }

    private void examineCaller(Frame frame) throws IOException {
        byte[] body = frame.body();
        if (callerNonce == null && frame.kind() == Frame.HELLO && body.length == Secrets.NONCE_BYTES) {
            callerNonce = body;
            byte[] proof = Secrets.proof(node.ticket().secret(), listenerName(node.number()), body, nonce);
            write(new Frame(Frame.HELLO, 0, Secrets.join(proof, nonce)));
        } else if (callerNonce != null
                && (frame.kind() == Frame.JOIN || frame.kind() == Frame.VISIT)
                && body.length > Secrets.PROOF_BYTES
                && proves(body, callerName(frame.number(), node.number()), callerNonce, nonce)) {
            peer = (int) frame.number();
            watched = frame.kind() == Frame.JOIN;
            silentNs = 0;
            proven.complete(this);
            node.admit(
                    this,
                    new String(body, Secrets.PROOF_BYTES, body.length - Secrets.PROOF_BYTES, StandardCharsets.UTF_8));
        } else {
            throw new IOException("it is a stranger");
        }
    }

    private boolean proves(byte[] body, String speaker, byte[] ofCaller, byte[] ofListener) {
        return MessageDigest.isEqual(
                Secrets.proof(node.ticket().secret(), speaker, ofCaller, ofListener),
                Arrays.copyOf(body, Secrets.PROOF_BYTES));
    }

    private static String listenerName(int listener) {
        return listener == Node.HUB ? "hub" : "listener " + listener;
    }

    /** A proof names the listener too, so that it opens no other node. */
    private static String callerName(long caller, int listener) {
        return listener == Node.HUB ? Long.toString(caller) : caller + " to " + listener;
    }
}
