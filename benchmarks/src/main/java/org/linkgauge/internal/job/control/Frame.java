package org.linkgauge.internal.job.control;

import java.io.IOException;
import java.nio.ByteBuffer;

/** One message: a kind, a number and a body. */
@SuppressWarnings("ArrayRecordComponent") // Frames are never compared or shared.
record Frame(byte kind, long number, byte[] body) {
    /** The rank's nonce; in answer, the hub's proof and nonce. */
    static final byte HELLO = 'H';
    /** The rank's number, proof and program version. */
    static final byte JOIN = 'J';
    /** A numbered request from the hub. */
    static final byte CALL = 'C';

    static final byte REPLY = 'R';
    /** A reply that is an error message. */
    static final byte ERROR = 'E';
    /** Sent by the hub, and echoed with the rank's count of activity. */
    static final byte PING = 'P';

    static final int HEADER_BYTES = 1 + Long.BYTES + Integer.BYTES;
    static final int MAX_HANDSHAKE_BYTES = 256;
    static final int MAX_BYTES = 256 << 20;

    Frame(byte kind, long number) {
        this(kind, number, new byte[0]);
    }

    /** Reads a full header, and returns a frame whose body is yet to be filled. */
    static Frame begin(ByteBuffer header, int maxBytes) throws IOException {
        int length = header.getInt(1 + Long.BYTES);
        if (length < 0 || length > maxBytes) {
            throw new IOException("it does not speak Linkgauge's protocol");
        }
        return new Frame(header.get(0), header.getLong(1), new byte[length]);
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
