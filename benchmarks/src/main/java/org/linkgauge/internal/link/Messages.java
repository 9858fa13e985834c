package org.linkgauge.internal.link;

import java.util.Objects;
import org.linkgauge.internal.memory.Buffer;

/**
 * Messages of one size, to or from one peer. Message i lies at {@code offset + i * stride} in the buffer, so with a
 * stride of 0 they all share one place.
 */
public record Messages(Direction direction, int peer, Buffer buffer, long offset, long size, long stride, int count) {
    /** In the order of {@code lg_direction} in C. */
    public enum Direction {
        SEND,
        RECEIVE
    }

    public Messages {
        Objects.checkFromIndexSize(offset, (count - 1) * stride + size, buffer.size());
    }

    /** The address of one of the messages. */
    public long address(int index) {
        return buffer.address() + offset + index * stride;
    }
}
