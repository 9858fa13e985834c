package org.linkgauge.spi;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/**
 * A transport of your own. Linkgauge finds it with {@link java.util.ServiceLoader} on {@code --class-path}, in the
 * launcher and in every rank, so its constructor should open nothing. A rank makes all its calls on one thread, which is
 * pinned to one core, and a thread that you start shares that core. Any exception ends the job.
 */
public interface TransportProvider {
    /** Its name for {@code --transport}: lower-case letters, digits and hyphens. */
    String name();

    /** Gets ready for one connection. The peer can reach this host at the IP address {@code local}. */
    Listener listen(InetAddress local) throws IOException;

    /** Connects to the listener that has this {@link Listener#address}. It may block until that accepts. */
    Connection connect(InetAddress local, byte[] address) throws IOException;

    /** The waiting end of one connection. It is closed once it has accepted. */
    interface Listener extends Closeable {
        /** Whatever {@link TransportProvider#connect} needs. Linkgauge takes it to the peer. */
        byte[] address() throws IOException;

        /** Blocks until the peer has connected. */
        Connection accept() throws IOException;
    }

    /**
     * Carries messages both ways, whole and in order. A message is the remaining bytes of a direct buffer, from 1 byte to
     * 1 GiB, and each is received into a buffer with exactly that many remaining, so no framing is needed.
     *
     * <p>Neither method may wait for the peer, as both ends may send at once. Each is called again and again with the same
     * buffer until none of it remains. Change nothing but the buffer's position and what you receive, and do not use
     * the buffer afterwards.
     */
    interface Connection extends Closeable {
        /** Moves the position past the bytes that will reach the peer without a further call, and may be overwritten. */
        void send(ByteBuffer message) throws IOException;

        /** Puts into the buffer what has arrived of the next message. */
        void receive(ByteBuffer message) throws IOException;
    }
}
