package org.linkgauge.internal.format.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Entry;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Reading;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;

/** Any results in the one layout that {@code docs/export.schema.json} describes. A matrix is written row by row. */
public final class TidyJson {
    private static final int FORMAT = 1;

    private record JsonPoint(
            PointKey key,
            Point.Status status,
            @Nullable String reason,
            Route route,
            @Nullable JsonNode figures,
            List<JsonNode> forks) {}

    private record JsonLink(
            int srcRank,
            int dstRank,
            Point.Status status,
            @Nullable Double latencyMeanNs,
            @Nullable Double latencyP50Ns,
            @Nullable Double latencyP99Ns,
            @Nullable Double bandwidthMbS) {}

    private TidyJson() {}

    /** Leaves {@code out} open. */
    public static void write(List<Source> sources, Writer out) throws IOException {
        try (JsonGenerator json = Json.MAPPER
                .copy()
                .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
                .createGenerator(out)
                .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                .useDefaultPrettyPrinter()) {
            json.writeStartObject();
            json.writeNumberField("export_format", FORMAT);
            json.writeArrayFieldStart("results");
            for (Source source : sources) {
                write(source, json);
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        out.write('\n');
    }

    private static void write(Source source, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("name", source.name());
        json.writeStringField("tool", Names.of(source.kind()));
        json.writeStringField(
                "started", source.started() == null ? null : source.started().toString());
        json.writePOJOField("environment", source.environment());
        json.writePOJOField("notes", source.notes());
        json.writePOJOField("findings", source.findings());
        json.writePOJOField(
                "points", source.entries().stream().map(TidyJson::point).toList());
        json.writeArrayFieldStart("matrices");
        Matrix matrix = source.matrix().orElse(null);
        for (int index = 0; matrix != null && index < matrix.series().size(); index++) {
            write(source, matrix, index, json);
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static JsonPoint point(Entry entry) {
        Point point = entry.point();
        Reading overall = entry.overall();
        return new JsonPoint(
                entry.key(),
                entry.status(),
                entry.reason(),
                point == null ? Route.UNKNOWN : point.route(),
                overall == null
                        ? null
                        : Json.MAPPER.<ObjectNode>valueToTree(overall).without("fork"),
                entry.forks().stream()
                        .map(fork -> Json.MAPPER.<JsonNode>valueToTree(fork))
                        .toList());
    }

    private static void write(Source source, Matrix matrix, int index, JsonGenerator json) throws IOException {
        Series series = matrix.series().get(index);
        json.writeStartObject();
        json.writePOJOField("key", series.key());
        json.writePOJOField("hosts", matrix.ranks().stream().map(Endpoint::host).toList());
        json.writeArrayFieldStart("links");
        for (Endpoint src : matrix.ranks()) {
            for (Cell cell : source.row(index, src.rank())) {
                json.writePOJO(new JsonLink(
                        cell.src(),
                        cell.dst(),
                        cell.state().status(),
                        known(cell.meanNs()),
                        known(cell.p50Ns()),
                        known(cell.p99Ns()),
                        known(series.bandwidthMbS(cell.meanNs()))));
            }
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static @Nullable Double known(double value) {
        return Double.isNaN(value) ? null : value;
    }
}
