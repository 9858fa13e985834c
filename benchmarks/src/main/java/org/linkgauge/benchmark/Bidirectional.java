package org.linkgauge.benchmark;

import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.openjdk.jmh.annotations.Benchmark;

/** Two-way bandwidth: one invocation is a window each way, and the score is the time per message of one of them. */
public class Bidirectional extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }

    @Override
    Pattern pattern() {
        return Patterns.BIDIRECTIONAL;
    }
}
