package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** One invocation is the sum of all ranks' buffers on rank 0, after a barrier. For mpi and nccl. */
public class Reduce extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
