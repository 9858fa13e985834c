package org.linkgauge.internal.measure.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.linkgauge.internal.engine.link.Threshold;

/** Finds both ends of each range of failing sizes. */
final class Ranges {
    private Ranges() {}

    /** Its first and last size fail, and so did all that were tried between them. */
    record Range(long first, long last) {}

    /** Tries the sizes, and bisects wherever one of two neighbours fails. */
    static List<Range> failing(SortedSet<Long> sizes, LongPredicate fails) {
        List<Range> ranges = new ArrayList<>();
        long previous = sizes.first();
        long first = -1;
        for (long size : sizes) {
            boolean failed = fails.test(size);
            if (failed && first < 0) {
                first = edge(previous, size, fails);
            } else if (!failed && first >= 0) {
                ranges.add(new Range(first, edge(size, previous, fails)));
                first = -1;
            }
            previous = size;
        }
        if (first >= 0) {
            ranges.add(new Range(first, sizes.last()));
        }
        return ranges;
    }

    /** The failing size next to a passing one, between two that are known. */
    private static long edge(long passing, long failing, LongPredicate fails) {
        if (Math.abs(failing - passing) <= 1) {
            return failing;
        }
        long middle = (passing + failing) / 2;
        return fails.test(middle) ? edge(passing, middle, fails) : edge(middle, failing, fails);
    }

    /** Those at and beside each power of two and each threshold, and an odd one between each two powers. */
    static SortedSet<Long> telling(long largest, List<Threshold> thresholds) {
        LongStream powers = LongStream.iterate(1, power -> power <= largest, power -> 2 * power);
        LongStream odd = LongStream.iterate(4, power -> power <= largest, power -> 2 * power)
                .map(power -> (power + power / 3 + power / 7) | 1);
        LongStream edges = LongStream.concat(powers, thresholds.stream().mapToLong(Threshold::sizeBytes))
                .flatMap(size -> LongStream.of(size - 1, size, size + 1));
        return LongStream.concat(LongStream.concat(edges, odd), LongStream.of(largest))
                .filter(size -> size <= largest + 1)
                .boxed()
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
