package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** One invocation is one message from each rank to rank 0, after a barrier. For mpi and nccl. */
public class Gather extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
