package org.linkgauge.internal.result;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The provenance of one job: one fork of one transport. Forks count from 1. */
public record JobRecord(String transport, int fork, List<RankRecord> ranks) {
    /** The fact that lists, with commas between, the kinds of memory that a job copied through other memory. */
    public static final String STAGED = "staged_memory";

    /** How the library failed on GPU memory that it says it takes, if that is the reason. */
    public static final String STAGED_AFTER_FAILURE = "staged_after_failure";

    /** A planned key, with the path that its data takes in this job. */
    public PointKey withPath(PointKey key) {
        List<String> staged = stagedKinds();
        return staged.contains(key.srcMemory()) || staged.contains(key.dstMemory())
                ? key.withMemory(key.srcMemory(), key.dstMemory(), "staged")
                : key;
    }

    public Optional<String> stagedAfter() {
        return ranks.stream()
                .limit(1)
                .flatMap(rank -> Stream.ofNullable(rank.facts().get(STAGED_AFTER_FAILURE)))
                .findFirst();
    }

    public List<String> stagedKinds() {
        String kinds = ranks.isEmpty() ? null : ranks.get(0).facts().get(STAGED);
        return kinds == null ? List.of() : List.of(kinds.split(",", -1));
    }
}
