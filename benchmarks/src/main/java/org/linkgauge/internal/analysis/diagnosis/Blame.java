package org.linkgauge.internal.analysis.diagnosis;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Endpoint;

/**
 * One explanation of some bad pairs.
 *
 * @param subject what to look at, such as "the uplink of switch s2"
 * @param sending whether pairs that leave the ranks are bad; of a link, those from its first rank's side
 * @param pairs the bad pairs that it explains
 */
@SuppressWarnings("ArrayRecordComponent") // Blames are never compared.
record Blame(Scope scope, String subject, List<Integer> ranks, boolean sending, boolean receiving, long[] pairs) {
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
                new long[0]);
    }

    /** What findings call its scope. */
    String noun() {
        return Names.of(scope == Scope.LOCAL_RANK ? Scope.RANK : scope);
    }

    /** Whether the other would be put right together with this. */
    boolean covers(Blame other) {
        Set<Integer> own = Set.copyOf(ranks);
        if (scope == Scope.LINK) {
            return other.scope == Scope.LINK && own.containsAll(other.ranks);
        }
        return Arrays.stream(other.pairs)
                        .allMatch(pair -> own.contains(PairSet.src(pair)) || own.contains(PairSet.dst(pair)))
                && (other.scope == Scope.LINK
                        || ranks.equals(other.ranks)
                        || (scope == Scope.HOST && own.containsAll(other.ranks)));
    }
}
