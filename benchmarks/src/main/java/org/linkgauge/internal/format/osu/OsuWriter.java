package org.linkgauge.internal.format.osu;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Titles;

/** Sweeps as the OSU benchmarks 7.5 print them, for the scripts that parse those. */
public final class OsuWriter implements Exporter {
    private static final Map<String, String> ONE_SIDED = Map.of("write", "_Put", "read", "_Get");
    private static final Map<String, String> BUFFERS =
            Map.of("host", "HOST (H)", "device", "DEVICE (D)", "managed", "MANAGED (M)");

    @Override
    public Document export(Export request) {
        StringBuilder text = new StringBuilder();
        request.swept().forEach(source -> source.sweeps().forEach(sweep -> add(text, sweep)));
        return Document.of(text.toString());
    }

    private static void add(StringBuilder text, List<Point> sweep) {
        PointKey key = sweep.get(0).key();
        PatternInfo info = PatternInfo.of(key.pattern().replace(OsuTable.PER_RANK, ""));
        String test = Objects.requireNonNullElse(info.osuTest(), key.pattern() + " Latency");
        boolean rate = info.streams() || sweep.get(0).measured().latencyMeanNs() == null;
        boolean host = key.srcMemory().equals("host") && key.dstMemory().equals("host");
        text.append("\n# OSU MPI" + ONE_SIDED.getOrDefault(key.operation(), "") + (host ? " " : "-CUDA ")
                + Names.oneLine(test) + " Test v7.5\n");
        text.append("# Exported by Linkgauge: " + Names.oneLine(Titles.sweep(key)) + "\n");
        if (!host) {
            text.append("# Send Buffer on " + buffer(key.srcMemory()) + " and Receive Buffer on "
                    + buffer(key.dstMemory()) + "\n");
        }
        if (key.pairs() > 1) {
            text.append(
                    "# [ pairs: " + key.pairs() + " ]" + (rate ? " [ window size: " + key.window() + " ]" : "") + "\n");
        } else if (key.info().collective() && key.ranks() > 0) {
            text.append("# Ranks: " + key.ranks() + "\n");
        }
        text.append("# Datatype: " + (key.pattern().contains("reduce") ? "MPI_FLOAT" : "MPI_CHAR") + ".\n");
        int parts = key.info().traffic() == PatternInfo.Traffic.GATHERING ? Math.max(1, key.ranks()) : 1;
        sweep.stream()
                .filter(point -> !point.disturbances().isEmpty())
                .forEach(point -> text.append(
                        "# Disturbed at " + point.key().sizeBytes() / parts + " bytes: " + point.disturbedBy() + "\n"));
        text.append(String.format(Locale.ROOT, "%-10s%18s\n", "# Size", rate ? "Bandwidth (MB/s)" : "Avg Latency(us)"));
        for (Point point : sweep) {
            Figures all = point.measured();
            Double value = rate ? all.bandwidthMbS() : all.latencyMeanNs();
            if (value != null) {
                text.append(String.format(
                        Locale.ROOT, "%-10d%18.2f\n", point.key().sizeBytes() / parts, rate ? value : value / 1000));
            }
        }
    }

    private static String buffer(String memory) {
        return BUFFERS.getOrDefault(memory, Names.oneLine(memory).toUpperCase(Locale.ROOT));
    }
}
