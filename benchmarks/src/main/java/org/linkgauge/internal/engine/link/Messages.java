package org.linkgauge.internal.engine.link;

import java.util.Objects;
import org.linkgauge.internal.engine.memory.Buffer;

/**
 * Messages of one size, to or from one peer. Message i lies at {@code offset + i * stride} in the buffer, so with a
 * stride of 0 they all share one place.
 */
public record Messages(Direction direction, int peer, Buffer buffer, long offset, long size, long stride, int count) {
    /** In the order of {@code lg_direction} in C. */
    public enum Direction {
        SEND,
        RECEIVE,
        /** Puts the messages into a peer's {@link #WRITE_TARGET}, posted or not. */
        WRITE,
        /** Complete once the peer's next write is in place. */
        WRITE_TARGET,
        /** Fetches the messages from a peer's {@link #READ_TARGET}. */
        READ,
        /** Is never posted. */
        READ_TARGET;

        /** The direction of the rank that has the payload. */
        public static Direction giving(Operation operation) {
            return switch (operation) {
                case SEND -> SEND;
                case WRITE -> WRITE;
                case READ -> READ_TARGET;
            };
        }

        /** The direction of the rank that gets the payload. */
        public static Direction getting(Operation operation) {
            return switch (operation) {
                case SEND -> RECEIVE;
                case WRITE -> WRITE_TARGET;
                case READ -> READ;
            };
        }
    }

    public Messages {
        Objects.checkFromIndexSize(offset, (count - 1) * stride + size, buffer.size());
    }

    /** The address of one of the messages. */
    public long address(int index) {
        return buffer.address() + offset + index * stride;
    }
}
