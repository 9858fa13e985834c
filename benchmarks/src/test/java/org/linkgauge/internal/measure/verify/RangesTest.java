package org.linkgauge.internal.measure.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SortedSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.engine.link.Threshold;

class RangesTest {
    private static final SortedSet<Long> SIZES = Ranges.telling(1 << 20, List.of(new Threshold(8256, "any")));

    @Test
    void triesEachSideOfPowersAndThresholds() {
        assertThat(SIZES)
                .contains(0L, 1L, 4095L, 4096L, 4097L, 8255L, 8256L, 8257L)
                .endsWith((1L << 20) + 1);
    }

    @Test
    void findsTheFaultsOfPortalsOverUdp() {
        assertThat(Ranges.failing(SIZES, size -> (size >= 904 && size <= 1648) || size > 63_859))
                .containsExactly(new Ranges.Range(904, 1648), new Ranges.Range(63_860, SIZES.last()));
    }

    @Property(seed = "1", tries = 200)
    void findsBothEndsOfAnyRangeThatHoldsATriedSize(
            @ForAll @LongRange(max = 4096) long first, @ForAll @LongRange(min = 4096, max = 1 << 20) long last) {
        assertThat(Ranges.failing(SIZES, size -> size >= first && size <= last))
                .containsExactly(new Ranges.Range(first, last));
    }
}
