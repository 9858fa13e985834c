package org.linkgauge.internal.job.step;

import java.util.List;
import org.linkgauge.internal.job.control.Directory;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.Lead;
import org.linkgauge.internal.job.rank.Rank;

/**
 * One pair's work, from connecting to disconnecting. Its first rank leads it. As a command, the pair works alone.
 *
 * @param members those of {@code src} and {@code dst}
 * @param follower where {@code dst} listens
 * @param failingBytes the size from which series are left out
 * @param patienceNs how long the link may move nothing
 */
public record PairOrder(
        Work work,
        int src,
        int dst,
        List<Lead.Member> members,
        Directory follower,
        int linkClass,
        long failingBytes,
        long patienceNs)
        implements Command<PairResult> {
    @Override
    public Class<PairResult> replyType() {
        return PairResult.class;
    }

    @Override
    public PairResult execute(Rank rank) {
        return new PairRun(rank, this, barrier -> {}).run();
    }

    @Override
    public boolean driving() {
        return true;
    }

    /** The same, whatever sizes its ranks are known to lose. */
    public PairOrder withAllSizes() {
        return new PairOrder(work, src, dst, members, follower, linkClass, Long.MAX_VALUE, patienceNs);
    }

    int from(Work.Turn turn) {
        return turn.back() ? dst : src;
    }

    int to(Work.Turn turn) {
        return turn.back() ? src : dst;
    }

    boolean allows(Work.Turn turn) {
        return work.workloads().get(turn.series()).sizeBytes() < failingBytes;
    }
}
