package org.linkgauge.internal.format.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.result.Scale;

class MemoryGridTest {
    @Test
    void cellsFarSlowerThanDeviceToDeviceAreMarked() {
        List<Point> points = new ArrayList<>();
        for (long size : List.of(8L, 64L, 1L << 19, 1L << 20)) {
            points.add(point("device", "device", "direct", size, 10_000));
            points.add(point("host", "device", "staged", size, 20_100));
            points.add(point("host", "host", "direct", size, 1_000));
            points.add(point("device", "managed", "direct", size, 20_000));
            points.add(Point.planned(key("host", "managed", "direct", size), new Scale(1, 1)));
        }

        assertThat(MemoryGrid.of(points)).map(Section::text).containsExactly("""
                mpi pingpong 8 B: mean us
                from \\ to   host  managed        device
                     host  1.000  skipped  SLOW s 20.10
                   device      -    20.00         10.00
                SLOW: more than 2 times the time of device to device. s: staged. d: disturbed.
                """, """
                mpi pingpong 1 MiB: MB/s
                from \\ to     host  managed        device
                     host  1048576  skipped  SLOW s 52168
                   device        -    52429        104858
                SLOW: more than 2 times the time of device to device. s: staged. d: disturbed.
                """);
    }

    @Test
    void onePairOfMemoriesMakesNoTable() {
        assertThat(MemoryGrid.of(
                        List.of(point("host", "host", "direct", 8, 1000), point("host", "host", "direct", 16, 1000))))
                .isEmpty();
    }

    private static PointKey key(String src, String dst, String path, long size) {
        return new PointKey("mpi", "pingpong", "send", src, dst, path, size, 1, null, false, 0, 1);
    }

    private static Point point(String src, String dst, String path, long size, long nanos) {
        Histogram histogram = new Histogram(3);
        histogram.recordValue(nanos);
        Samples samples = Samples.of(List.of(new Samples.Iteration(1, nanos)), nanos, nanos, histogram);
        return Point.planned(key(src, dst, path, size), new Scale(1, 1)).withFork(1, Route.UNKNOWN, List.of(), samples);
    }
}
