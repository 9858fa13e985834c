package org.linkgauge.internal.analysis.diagnosis;

import java.util.Collections;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Endpoint;

/**
 * One explanation of some bad pairs.
 *
 * @param subject what to look at, such as "the uplink of switch s2"
 * @param ranks rising
 * @param sending whether pairs that leave the ranks are bad; of a link, those from its first rank's side
 * @param pairs the bad pairs that it explains
 */
record Blame(Scope scope, String subject, List<Integer> ranks, boolean sending, boolean receiving, Members pairs) {
    /** Pairs that may be too many to list. */
    record Members(long size, LongPredicate has, Supplier<LongStream> all) {
        static Members of(List<Long> pairs) {
            return new Members(
                    pairs.size(), pairs::contains, () -> pairs.stream().mapToLong(Long::longValue));
        }

        boolean contains(long pair) {
            return has.test(pair);
        }

        LongStream stream() {
            return all.get();
        }

        long first() {
            return stream().findFirst().orElseThrow();
        }

        /** So many at even distances, or all if they are no more. */
        long[] spread(int count) {
            long[] chosen = new long[(int) Math.min(size, count)];
            stream().forEachOrdered(new LongConsumer() {
                private long place;
                private long wanted;
                private int taken;

                @Override
                public void accept(long pair) {
                    if (place++ == wanted) {
                        chosen[taken++] = pair;
                        wanted = size * taken / chosen.length;
                    }
                }
            });
            return chosen;
        }
    }

    /** From the widest to the narrowest. */
    enum Scope {
        CLUSTER,
        SWITCH,
        HOST,
        RANK,
        /** A rank that is bad only towards those of its own host. */
        LOCAL_RANK,
        LINK
    }

    /** The ranks that use one port. */
    static Blame ofPort(List<Endpoint> ranks) {
        Endpoint first = ranks.get(0);
        return new Blame(
                ranks.size() > 1 ? Scope.HOST : Scope.RANK,
                ranks.size() > 1 ? "host " + first.host() : first.name(),
                ranks.stream().map(Endpoint::rank).toList(),
                true,
                true,
                Members.of(List.of()));
    }

    /** What findings call its scope. */
    String noun() {
        return Names.of(scope == Scope.LOCAL_RANK ? Scope.RANK : scope);
    }

    /** Whether the other would be put right together with this. */
    boolean covers(Blame other) {
        if (other.scope != Scope.LINK) {
            return scope != Scope.LINK && (ranks.equals(other.ranks) || (scope == Scope.HOST && hasAllOf(other)));
        }
        if (scope == Scope.LINK) {
            return hasAllOf(other);
        }
        return other.pairs.stream().allMatch(pair -> has(PairSet.src(pair)) || has(PairSet.dst(pair)));
    }

    private boolean hasAllOf(Blame other) {
        for (int rank : other.ranks) {
            if (!has(rank)) {
                return false;
            }
        }
        return true;
    }

    private boolean has(int rank) {
        return Collections.binarySearch(ranks, rank) >= 0;
    }
}
