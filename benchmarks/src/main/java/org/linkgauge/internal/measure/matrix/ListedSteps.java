package org.linkgauge.internal.measure.matrix;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Steps that are few enough to be held whole. */
record ListedSteps(List<List<Pair>> all) implements Steps {
    @Override
    public int steps() {
        return all.size();
    }

    @Override
    public List<Pair> step(int step) {
        return all.get(step - 1);
    }

    /** The steps of groups that have no rank in common, taken at the same time. */
    static ListedSteps together(List<List<List<Pair>>> groups) {
        return new ListedSteps(IntStream.range(
                        0, groups.stream().mapToInt(List::size).max().orElse(0))
                .mapToObj(step -> groups.stream()
                        .filter(group -> step < group.size())
                        .flatMap(group -> group.get(step).stream())
                        .toList())
                .toList());
    }

    /** The same after some empty steps, so that its numbers go on from those of another. */
    ListedSteps after(int steps) {
        return new ListedSteps(Stream.concat(Collections.nCopies(steps, List.<Pair>of()).stream(), all.stream())
                .toList());
    }
}
