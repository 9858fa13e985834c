package org.linkgauge.internal.format.hgrm;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.result.Percentiles;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** HdrHistogram's percentile listing, as its plotters read it: one for each point that has samples, in microseconds. */
public final class Hgrm implements Exporter {
    @Override
    public Document export(Export request) {
        List<String> listings = new ArrayList<>();
        for (Source source : request.swept()) {
            source.points()
                    .forEach(point ->
                            point.percentiles().ifPresent(samples -> listings.add(listing(source, point, samples))));
        }
        if (listings.isEmpty()) {
            throw new UsageException("hgrm needs histograms, which only a Linkgauge result keeps");
        }
        if (listings.size() > 1) {
            request.note()
                    .accept(
                            "these are " + listings.size()
                                    + " listings, and a plotter takes one a file; choose with --size, --pattern and --transport.");
        }
        return Document.of(String.join("\n", listings));
    }

    private static String listing(Source source, Point point, Percentiles samples) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        samples.histogram()
                .outputPercentileDistribution(
                        new PrintStream(bytes, true, StandardCharsets.UTF_8),
                        1000.0 * samples.scale().messagesPerSample());
        PointKey key = point.key();
        return bytes.toString(StandardCharsets.UTF_8) + "#[" + Names.oneLine(source.name() + ": " + Titles.point(key))
                + ", "
                + key.info().timeName(key.operation()) + " in microseconds"
                + (point.disturbances().isEmpty() ? "" : ", disturbed: " + point.disturbedBy()) + "]\n";
    }
}
