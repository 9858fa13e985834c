package org.linkgauge.internal.job.launch;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Says when the next ssh login may begin. A login lasts until its rank has joined or ended. */
final class Logins {
    /** sshd begins to drop callers when ten have not logged in yet. */
    private static final int MOST_TO_A_HOST = 8;
    /** Each takes CPU time here, and asks the site's name and directory services. */
    private static final int MOST = 64;

    private final List<Login> open = new ArrayList<>();
    private final long patienceNs;
    private boolean passedOver;

    private record Login(int rank, String host, long beganNs) {}

    /** A login that takes longer than this counts only for its own host, so that dead hosts keep no others from starting. */
    Logins(long patienceNs) {
        this.patienceNs = patienceNs;
    }

    /** Whether there is room for a login to any host. */
    boolean hasRoom(long nowNs) {
        return open.size() < MOST || nowNs - open.get(open.size() - MOST).beganNs() > patienceNs;
    }

    /** Notes a login, unless it must wait. */
    boolean begin(int rank, String host, long nowNs) {
        if (!hasRoom(nowNs)
                || open.stream().filter(login -> login.host().equals(host)).count() >= MOST_TO_A_HOST) {
            return false;
        }
        passedOver |= open.size() >= MOST;
        open.add(new Login(rank, host, nowNs));
        return true;
    }

    void end(IntPredicate over) {
        open.removeIf(login -> over.test(login.rank()));
    }

    /** Whether logins are open of which some began late. The job's time-out, which runs from the last join, would be short for those. */
    boolean needTime() {
        return passedOver && !open.isEmpty();
    }
}
