package org.linkgauge.internal.job.control;

import java.io.IOException;
import java.nio.ByteBuffer;

/** One message: a kind, a number and a body. */
@SuppressWarnings("ArrayRecordComponent") // Frames are never compared or shared.
record Frame(byte kind, long number, byte[] body) {
    /** The caller's nonce; in answer, the listener's proof and nonce. */
    static final byte HELLO = 'H';
    /** The number, proof and program version of a caller that is to be watched, as a child. */
    static final byte JOIN = 'J';
    /** The same of a caller that only wants a shortcut. */
    static final byte VISIT = 'V';
    /** A rank has joined its parent, and leaves the hub. */
    static final byte LEAVE = 'L';
    /** Sent to a child, and echoed with the count of activity in its subtree. */
    static final byte PING = 'P';
    /** A {@link Letter}. */
    static final byte MAIL = 'M';

    static final int HEADER_BYTES = 1 + Long.BYTES + Integer.BYTES;
    static final int MAX_HANDSHAKE_BYTES = 256;
    static final int MAX_BYTES = 256 << 20;

    Frame(byte kind, long number) {
        this(kind, number, new byte[0]);
    }

    /** Reads a full header, and returns a frame whose body is yet to be filled. */
    static Frame begin(ByteBuffer header, int maxBytes) throws IOException {
        byte kind = header.get();
        long number = header.getLong();
        int length = header.getInt();
        if (length < 0 || length > maxBytes) {
            throw new IOException("it does not speak Linkgauge's protocol");
        }
        return new Frame(kind, number, new byte[length]);
    }

    ByteBuffer encode() {
        return ByteBuffer.allocate(HEADER_BYTES + body.length)
                .put(kind)
                .putLong(number)
                .putInt(body.length)
                .put(body)
                .flip();
    }
}
