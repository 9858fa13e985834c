package org.linkgauge.internal.job.step;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * LinkTest's 1-factor method, which pairs groups of ranks. Each rank works out its own partner from it.
 *
 * @param members the ranks, group after group
 * @param starts where each group begins among the members, and at last their number
 * @param bisection only pairs between the lower and the upper half of the groups
 * @param sameRail only ranks with the same place in their groups
 * @param shifts the steps that two groups spend together
 */
@SuppressWarnings("ArrayRecordComponent") // Rules are never compared.
public record OneFactor(int[] members, int[] starts, boolean bisection, boolean sameRail, int shifts) {
    public static final int NOBODY = -1;

    public static OneFactor of(List<List<Integer>> groups, boolean bisection, boolean sameRail) {
        int[] starts = new int[groups.size() + 1];
        for (int group = 0; group < groups.size(); group++) {
            starts[group + 1] = starts[group] + groups.get(group).size();
        }
        return new OneFactor(
                groups.stream()
                        .flatMap(List::stream)
                        .mapToInt(Integer::intValue)
                        .toArray(),
                starts,
                bisection,
                sameRail,
                sameRail ? 1 : groups.stream().mapToInt(List::size).max().orElseThrow());
    }

    /** How many indices there are. */
    public int steps() {
        return shifts * (bisection ? half() : 2 * half() - 1);
    }

    /** A rank's partner at each index. */
    public IntUnaryOperator partnersOf(int rank) {
        int at = IntStream.range(0, members.length)
                .filter(each -> members[each] == rank)
                .findFirst()
                .orElseThrow();
        int found = Arrays.binarySearch(starts, at);
        int group = found >= 0 ? found : -found - 2;
        return index -> partner(index, group, at - starts[group]);
    }

    /** Gives each pair of an index once, with the rank of the earlier group first. */
    public void forEachPair(int index, BiConsumer<Integer, Integer> action) {
        for (int group = 0; group < groups(); group++) {
            for (int at = starts[group]; at < starts[group + 1] && otherGroup(index, group) > group; at++) {
                int partner = partner(index, group, at - starts[group]);
                if (partner != NOBODY) {
                    action.accept(members[at], partner);
                }
            }
        }
    }

    private int partner(int index, int group, int place) {
        int other = otherGroup(index, group);
        int shift = other > group ? index % shifts : -(index % shifts);
        int theirs = sameRail ? place : Math.floorMod(place + shift, shifts);
        return other < groups() && starts[other] + theirs < starts[other + 1]
                ? members[starts[other] + theirs]
                : NOBODY;
    }

    private int otherGroup(int index, int group) {
        int round = index / shifts;
        if (bisection) {
            return group < half() ? half() + (group + round) % half() : Math.floorMod(group - round, half());
        }
        int last = 2 * half() - 1;
        int centre = last - round;
        return group == 0 ? centre : group == centre ? 0 : Math.floorMod(2 * centre - group - 1, last) + 1;
    }

    private int groups() {
        return starts.length - 1;
    }

    /** Rounded up: with an odd number of groups, the one that would meet the missing one rests. */
    private int half() {
        return (groups() + 1) / 2;
    }
}
