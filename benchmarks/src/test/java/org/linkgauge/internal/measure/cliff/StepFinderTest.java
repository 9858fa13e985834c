package org.linkgauge.internal.measure.cliff;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongToDoubleFunction;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

/** A link whose time grows with size, on a machine with 3% of noise and a speed that drifts by half. */
class StepFinderTest {
    private static List<Long> steps(long seed, LongToDoubleFunction timeNs) {
        Random noise = new Random(seed);
        AtomicLong calls = new AtomicLong();
        StepFinder finder = new StepFinder(size -> timeNs.applyAsDouble(size)
                * (1 + 0.03 * noise.nextGaussian())
                * (1.25 + 0.25 * Math.sin(calls.incrementAndGet() / 200.0)));
        return LongStream.iterate(1, low -> low < 1 << 22, low -> 2 * low)
                .boxed()
                .flatMap(low -> finder.between(low, 2 * low).stream())
                .map(StepFinder.Jump::sizeBytes)
                .toList();
    }

    private static double smoothNs(long size) {
        return 200 + size / 10.0;
    }

    @Property(seed = "1", tries = 50)
    void findsARiseOrAFallToTheByte(@ForAll @LongRange(min = 2, max = 1 << 22) long at, @ForAll boolean rising) {
        double stepNs = (rising ? 0.4 : -0.3) * smoothNs(at);
        assertThat(steps(at, size -> smoothNs(size) + (size >= at ? stepNs : 0)))
                .containsExactly(at);
    }

    @Property(seed = "1", tries = 50)
    void aBendIsNoStep(@ForAll @LongRange(min = 1024, max = 1 << 22) long cache) {
        assertThat(steps(cache, size -> smoothNs(size) + Math.max(0, size - cache) / 4.0))
                .isEmpty();
    }
}
