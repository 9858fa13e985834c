package org.linkgauge.internal.format.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pace;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;

/** Any results in the one layout that {@code docs/export.schema.json} describes. A matrix is written row by row. */
public final class JsonWriter implements Exporter {
    private static final int FORMAT = 1;

    private record JsonPoint(
            PointKey key,
            Point.Status status,
            @Nullable String reason,
            Route route,
            List<Disturbance> disturbances,
            @Nullable JsonNode figures,
            List<JsonNode> forks) {}

    private record JsonLink(
            int srcRank,
            int dstRank,
            Point.Status status,
            @Nullable Double latencyMeanNs,
            @Nullable Double latencyP50Ns,
            @Nullable Double latencyP99Ns,
            @Nullable Double bandwidthMbS,
            List<Disturbance> disturbances) {}

    @Override
    public Document.Text export(Export request) {
        return out -> write(request.sources(), out);
    }

    /** Leaves {@code out} open. */
    private static void write(List<Source> sources, Writer out) throws IOException {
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
        json.writeStringField("tool", source.origin().tool());
        json.writeStringField(
                "started", source.started() == null ? null : source.started().toString());
        json.writePOJOField("environment", source.environment());
        json.writePOJOField("notes", source.notes());
        json.writePOJOField("verdict", source.ours() ? source.result().verdict() : null);
        json.writePOJOField("drain", source.result().drain());
        json.writePOJOField("findings", source.findings());
        json.writePOJOField(
                "points", source.points().stream().map(JsonWriter::point).toList());
        json.writeArrayFieldStart("matrices");
        Matrix matrix = source.matrix().orElse(null);
        for (int index = 0; matrix != null && index < matrix.series().size(); index++) {
            write(source, matrix, index, json);
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static JsonPoint point(Point point) {
        Figures figures = point.figures();
        List<Fork> forks = figures == null ? List.of() : point.forks();
        return new JsonPoint(
                point.key(),
                point.status(),
                point.reason(),
                point.route(),
                point.disturbances(),
                figures == null
                        ? null
                        : figures(figures, null, null, forks.stream().anyMatch(Fork::preempted)),
                forks.stream()
                        .<JsonNode>map(
                                fork -> figures(fork.figures(), fork.paceBefore(), fork.paceAfter(), fork.preempted())
                                        .put("fork", fork.fork()))
                        .toList());
    }

    private static ObjectNode figures(Figures figures, @Nullable Pace before, @Nullable Pace after, boolean preempted) {
        return Json.MAPPER
                .<ObjectNode>valueToTree(figures)
                .putPOJO("pace_before", before)
                .putPOJO("pace_after", after)
                .put("preempted", preempted);
    }

    private static void write(Source source, Matrix matrix, int index, JsonGenerator json) throws IOException {
        Series series = matrix.series().get(index);
        json.writeStartObject();
        json.writePOJOField("key", series.key());
        json.writePOJOField("hosts", matrix.ranks().stream().map(Endpoint::host).toList());
        json.writeArrayFieldStart("links");
        for (Point link : source.links(index)) {
            Figures figures = Objects.requireNonNullElse(link.figures(), Figures.imported(null, null, null, null));
            json.writePOJO(new JsonLink(
                    link.key().srcRank(),
                    link.key().dstRank(),
                    link.status(),
                    figures.latencyMeanNs(),
                    figures.latencyP50Ns(),
                    figures.latencyP99Ns(),
                    figures.bandwidthMbS(),
                    link.disturbances()));
        }
        json.writeEndArray();
        json.writeEndObject();
    }
}
