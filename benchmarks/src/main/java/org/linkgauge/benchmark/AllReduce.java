package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Benchmark;

/** One invocation is a window of one collective: the sum of all ranks' buffers, on every rank. For mpi and nccl. */
public class AllReduce extends WindowBenchmark {
    @Benchmark
    public void message() {
        stopwatch.exchange();
    }
}
