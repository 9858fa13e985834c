package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** One invocation is a window of the library's own all-to-alls, after a barrier. For mpi and nccl. */
public class AlltoallNative extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
