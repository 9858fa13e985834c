package org.linkgauge.internal.engine.link;

import org.linkgauge.internal.engine.memory.Buffer;

/**
 * An operation of all ranks of a job. A reduction sums 32-bit floats, and the root is rank 0.
 *
 * @param input empty on a rank that gives nothing, as {@code output} is on one that gets nothing
 * @param partBytes what the library counts: the size of one rank's part
 * @param count how many times a post does it, one after the other
 * @param stride how far the buffers of each of those lie behind the ones before; only nccl takes another than 0
 */
public record Collective(Kind kind, Buffer input, Buffer output, long partBytes, int count, long stride) {

    public Collective(Kind kind, Buffer input, Buffer output, long partBytes, int count) {
        this(kind, input, output, partBytes, count, 0);
    }
    /** In the order of the collectives in C's {@code lg_direction}. */
    public enum Kind {
        ALL_REDUCE(Parts.ONE, Parts.ONE),
        ALL_GATHER(Parts.ONE, Parts.ALL),
        REDUCE_SCATTER(Parts.ALL, Parts.ONE),
        BARRIER(Parts.NONE, Parts.NONE),
        BROADCAST(Parts.ONE_ON_ROOT, Parts.ONE_ELSEWHERE),
        REDUCE(Parts.ONE, Parts.ONE_ON_ROOT),
        GATHER(Parts.ONE, Parts.ALL_ON_ROOT),
        SCATTER(Parts.ALL_ON_ROOT, Parts.ONE),
        ALLTOALL_NATIVE(Parts.ALL, Parts.ALL);

        private final Parts given;
        private final Parts got;

        Kind(Parts given, Parts got) {
            this.given = given;
            this.got = got;
        }

        public int partsGiven(int rank, int ranks) {
            return given.count(rank, ranks);
        }

        public int partsGot(int rank, int ranks) {
            return got.count(rank, ranks);
        }

        public boolean sums() {
            return this == ALL_REDUCE || this == REDUCE_SCATTER || this == REDUCE;
        }

        /** How many parts a point's size is: as in nccl-tests for these two, and as in OSU for the others. */
        public int partsInSize(int ranks) {
            return this == ALL_GATHER || this == REDUCE_SCATTER ? ranks : 1;
        }

        /** How many parts the larger buffer of the root has. */
        public int mostParts(int ranks) {
            return Math.max(partsGiven(0, ranks), partsGot(0, ranks));
        }
    }

    /** How many parts a buffer has: one for each rank, or one. */
    private enum Parts {
        NONE,
        ONE,
        ALL,
        ONE_ON_ROOT,
        ALL_ON_ROOT,
        ONE_ELSEWHERE;

        int count(int rank, int ranks) {
            return switch (this) {
                case NONE -> 0;
                case ONE -> 1;
                case ALL -> ranks;
                case ONE_ON_ROOT -> rank == 0 ? 1 : 0;
                case ALL_ON_ROOT -> rank == 0 ? ranks : 0;
                case ONE_ELSEWHERE -> rank == 0 ? 0 : 1;
            };
        }
    }
}
