package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** One invocation is a window of one collective: every rank's part, gathered on every rank. For mpi and nccl. */
public class AllGather extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
