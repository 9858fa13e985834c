package org.linkgauge.internal.engine.link;

import org.linkgauge.internal.engine.memory.Buffer;

/**
 * An operation of all ranks of a job on 32-bit floats, which a reduction sums.
 *
 * @param count how many times a post does it, one after the other
 */
public record Collective(Kind kind, Buffer input, Buffer output, int count) {
    /** In the order of the collectives in C's {@code lg_direction}. */
    public enum Kind {
        /** Every rank gets the sum of all inputs. */
        ALL_REDUCE,
        /** Every rank gets all inputs, in the order of the ranks. */
        ALL_GATHER,
        /** Each rank gets its own part of the sum. */
        REDUCE_SCATTER
    }
}
