package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** One invocation is a window of one collective: the sum of all ranks' buffers, with a part for each rank. For mpi and nccl. */
public class ReduceScatter extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
