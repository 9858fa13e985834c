package org.linkgauge.internal.job.control;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.linkgauge.internal.common.RunFailure;

/** A rank's answer that a call has failed. The rank at fault may be one that the called rank had called in turn. */
public final class RankError extends RunFailure {
    private static final long serialVersionUID = 1;

    private final int rank;

    public RankError(int rank, String message) {
        super(message);
        this.rank = rank;
    }

    public int rank() {
        return rank;
    }

    byte[] encode() {
        byte[] text = RunFailure.explain(this).getBytes(StandardCharsets.UTF_8);
        return Secrets.join(ByteBuffer.allocate(Integer.BYTES).putInt(rank).array(), text);
    }

    static RankError decode(byte[] body) {
        return new RankError(
                ByteBuffer.wrap(body).getInt(),
                new String(body, Integer.BYTES, body.length - Integer.BYTES, StandardCharsets.UTF_8));
    }
}
