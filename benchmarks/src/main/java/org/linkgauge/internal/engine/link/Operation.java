package org.linkgauge.internal.engine.link;

import java.util.List;
import org.linkgauge.internal.common.Names;

/** How a payload crosses a link. */
public enum Operation {
    /** The sender and the receiver each post their half. */
    SEND,
    /** The sender puts it into the receiver's memory, and the receiver learns that it is there. */
    WRITE,
    /** The receiver fetches it from the memory of a passive peer. */
    READ;

    public static Operation parse(String name) {
        return Names.choose("operation", name, List.of(values()), Names::of);
    }
}
