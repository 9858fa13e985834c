package org.linkgauge.benchmark;

import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.openjdk.jmh.annotations.Benchmark;

/** Latency: one invocation is a round trip, and the score is half of it. */
public class PingPong extends LinkBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }

    @Override
    Pattern pattern() {
        return Patterns.PING_PONG;
    }

    @Override
    @Nullable
    Integer window() {
        return null;
    }
}
