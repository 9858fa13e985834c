package org.linkgauge.internal.job.step;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.linkgauge.internal.job.control.Directory;
import org.linkgauge.internal.job.rank.Lead;
import org.linkgauge.internal.result.LinkClasses;

/**
 * What a rank must know of any partner. A rank's number is that in the matrix, and its seat that in the present job.
 *
 * @param seats by rank; {@link OneFactor#NOBODY} for one that is lost
 * @param neighbours by seat, how many share its memory; negative if one of them shares its core too
 * @param failingBytes by rank, the size from which it is known to lose messages between hosts
 * @param patienceNs by class of link, how long a pair may move nothing; the job's time-out for any other class
 */
@SuppressWarnings("ArrayRecordComponent") // Seatings are never compared.
public record Seating(
        int[] seats,
        Directory directory,
        int[] neighbours,
        LinkClasses classes,
        Map<Integer, Long> failingBytes,
        Map<Integer, Long> patienceNs,
        long timeoutNs) {
    int rankAt(int seat) {
        return IntStream.range(0, seats.length)
                .filter(rank -> seats[rank] == seat)
                .findFirst()
                .orElse(OneFactor.NOBODY);
    }

    /** The order for a pair that works while all others do. */
    PairOrder order(Work work, int src, int dst) {
        return order(work, src, dst, List.of(member(src), member(dst)), patienceNs(src, dst));
    }

    public PairOrder order(Work work, int src, int dst, List<Lead.Member> members, long limitNs) {
        int linkClass = classes.of(src, dst);
        long mostBytes = LinkClasses.withinHost(linkClass)
                ? Long.MAX_VALUE
                : Math.min(
                        failingBytes.getOrDefault(src, Long.MAX_VALUE), failingBytes.getOrDefault(dst, Long.MAX_VALUE));
        return new PairOrder(
                work,
                src,
                dst,
                members,
                directory.only(seats[dst]),
                linkClass,
                mostBytes,
                Math.min(limitNs, timeoutNs));
    }

    public long patienceNs(int src, int dst) {
        return patienceNs.getOrDefault(classes.of(src, dst), timeoutNs);
    }

    private Lead.Member member(int rank) {
        int crowd = neighbours[seats[rank]];
        return new Lead.Member(seats[rank], crowd < 0, Math.abs(crowd));
    }
}
