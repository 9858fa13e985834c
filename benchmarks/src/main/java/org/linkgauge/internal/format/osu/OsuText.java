package org.linkgauge.internal.format.osu;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.linkgauge.internal.result.Entry;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Reading;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** Sweeps as the OSU benchmarks 7.5 print them, for the scripts that parse those. */
public final class OsuText {
    private static final Map<String, String> TESTS = Map.of(
            "pingpong", "Latency",
            "unidirectional", "Bandwidth",
            "bidirectional", "Bi-Directional Bandwidth",
            "alltoall", "All-to-All Personalized Exchange Latency",
            "allreduce", "Allreduce Latency",
            "allgather", "Allgather Latency",
            "allgather-per-rank", "Allgather Latency",
            "reducescatter", "Reduce_scatter Latency");
    private static final Map<String, String> ONE_SIDED = Map.of("write", "_Put", "read", "_Get");
    private static final Map<String, String> BUFFERS =
            Map.of("host", "HOST (H)", "device", "DEVICE (D)", "managed", "MANAGED (M)");

    private OsuText() {}

    public static String render(List<Source> sources) {
        StringBuilder text = new StringBuilder();
        sources.forEach(source -> source.sweeps().forEach(sweep -> add(text, sweep)));
        return text.toString();
    }

    private static void add(StringBuilder text, List<Entry> sweep) {
        PointKey key = sweep.get(0).key();
        String test = TESTS.getOrDefault(key.pattern(), key.pattern() + " Latency");
        boolean rate = test.endsWith("Bandwidth")
                || requireNonNull(sweep.get(0).overall()).latencyMeanNs() == null;
        boolean host = key.srcMemory().equals("host") && key.dstMemory().equals("host");
        text.append("\n# OSU MPI" + ONE_SIDED.getOrDefault(key.operation(), "") + (host ? " " : "-CUDA ") + line(test)
                + " Test v7.5\n");
        text.append("# Exported by Linkgauge: " + line(Titles.sweep(key)) + "\n");
        if (!host) {
            text.append("# Send Buffer on " + buffer(key.srcMemory()) + " and Receive Buffer on "
                    + buffer(key.dstMemory()) + "\n");
        }
        text.append("# Datatype: " + (key.pattern().contains("reduce") ? "MPI_FLOAT" : "MPI_CHAR") + ".\n");
        // OSU's size of an allgather is one rank's part.
        int parts = key.pattern().equals("allgather") ? key.dstRank() + 1 : 1;
        text.append(String.format(Locale.ROOT, "%-10s%18s\n", "# Size", rate ? "Bandwidth (MB/s)" : "Avg Latency(us)"));
        for (Entry entry : sweep) {
            Reading all = requireNonNull(entry.overall());
            Double value = rate ? all.bandwidthMbS() : all.latencyMeanNs();
            if (value != null) {
                text.append(String.format(
                        Locale.ROOT, "%-10d%18.2f\n", entry.key().sizeBytes() / parts, rate ? value : value / 1000));
            }
        }
    }

    private static String buffer(String memory) {
        return BUFFERS.getOrDefault(memory, line(memory).toUpperCase(Locale.ROOT));
    }

    /** Text that stays inside its comment line. */
    public static String line(String text) {
        return text.replaceAll("\\p{Cc}", " ");
    }
}
