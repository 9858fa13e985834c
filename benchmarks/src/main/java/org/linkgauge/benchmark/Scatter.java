package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** One invocation is one message from rank 0 to each rank, after a barrier. For mpi and nccl. */
public class Scatter extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
