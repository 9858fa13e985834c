package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** One invocation is one broadcast from rank 0, after a barrier. For mpi and nccl. */
public class Broadcast extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
