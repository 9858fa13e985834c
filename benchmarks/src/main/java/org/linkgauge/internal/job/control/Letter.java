package org.linkgauge.internal.job.control;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A message between any two nodes, which others may pass on.
 *
 * @param serial its place among those from its sender to its receiver, from 1; of a mere receipt, 0
 * @param received how many the sender has had from the receiver
 * @param about the serial of the call that it answers, or the rank that is missing
 */
@SuppressWarnings("ArrayRecordComponent") // Letters are never compared.
record Letter(byte kind, int from, int to, int serial, int received, int about, byte[] body) {
    static final byte CALL = 'C';
    static final byte REPLY = 'R';
    /** A reply that is a {@link RankError}. */
    static final byte ERROR = 'E';
    /** To the hub: a child has hung up. */
    static final byte HUNG_UP = 'U';
    /** To the hub: a child answers no pings. */
    static final byte SILENT = 'S';

    static final byte RECEIPT = 'A';

    private static final int ENVELOPE_BYTES = 1 + 5 * Integer.BYTES;

    Frame frame() {
        ByteBuffer bytes = ByteBuffer.allocate(ENVELOPE_BYTES + body.length).put(kind);
        bytes.putInt(from).putInt(to).putInt(serial).putInt(received).putInt(about);
        return new Frame(Frame.MAIL, to, bytes.put(body).array());
    }

    static Letter of(Frame frame) {
        ByteBuffer in = ByteBuffer.wrap(frame.body());
        byte[] body = Arrays.copyOfRange(frame.body(), ENVELOPE_BYTES, frame.body().length);
        return new Letter(in.get(), in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt(), body);
    }
}
