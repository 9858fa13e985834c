package org.linkgauge.internal.format.hgrm;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.linkgauge.internal.format.osu.OsuText;
import org.linkgauge.internal.result.Entry;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** HdrHistogram's percentile listing, as its plotters read it. Values are one-way latencies in microseconds. */
public final class Hgrm {
    private Hgrm() {}

    /** One listing for each point that has samples. */
    public static List<String> render(List<Source> sources) {
        List<String> listings = new ArrayList<>();
        for (Source source : sources) {
            for (Entry entry : source.entries()) {
                entry.percentiles().ifPresent(percentiles -> {
                    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                    percentiles
                            .histogram()
                            .outputPercentileDistribution(
                                    new PrintStream(bytes, true, StandardCharsets.UTF_8),
                                    1000.0 * percentiles.scale().messagesPerSample());
                    String title = OsuText.line(source.name() + ": " + Titles.point(entry.key()));
                    listings.add(bytes.toString(StandardCharsets.UTF_8) + "#[" + title + ", one-way microseconds]\n");
                });
            }
        }
        return listings;
    }
}
