package org.linkgauge.benchmark;

import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Counts;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.openjdk.jmh.annotations.Param;

/** A benchmark with several messages in flight. */
public abstract class WindowBenchmark extends LinkBenchmark {
    /** A count, or {@code auto} for 64 and fewer of messages above 4 MiB. */
    @Param("auto")
    String window;

    WindowBenchmark() {}

    @Override
    @Nullable
    Integer window() {
        return window.equals("auto") ? null : Counts.parse(window, 1, Pattern.MAX_WINDOW);
    }
}
