package org.linkgauge.benchmark;

import org.openjdk.jmh.annotations.Param;

/** A benchmark with several messages in flight. */
public abstract class WindowBenchmark extends LinkBenchmark {
    /** A count, or {@code auto} for 64 and fewer of messages above 4 MiB. */
    @Param("auto")
    String window;

    WindowBenchmark() {}
}
