package org.linkgauge.internal.analysis.diagnosis;

import java.util.List;

/**
 * A part of the cluster, and the pairs that pass through it.
 *
 * @param hostOf by rank, all ranks of its host
 */
record Part(Blame.Scope scope, String subject, RankSet ranks, Reach reach, List<RankSet> hostOf) {
    /** Where the partners of its ranks are, in those pairs. */
    enum Reach {
        OUTSIDE_IT,
        OTHER_HOSTS,
        OWN_HOST
    }

    boolean reaches(int rank, int other) {
        return reach == Reach.OUTSIDE_IT
                ? !ranks.contains(other)
                : hostOf.get(rank).equals(hostOf.get(other)) == (reach == Reach.OWN_HOST);
    }

    /** How many of a rank's partners it reaches. */
    int reached(int rank, RankSet partners) {
        int inside = partners.shared(reach == Reach.OUTSIDE_IT ? ranks : hostOf.get(rank));
        return reach == Reach.OWN_HOST ? inside : partners.size() - inside;
    }
}
