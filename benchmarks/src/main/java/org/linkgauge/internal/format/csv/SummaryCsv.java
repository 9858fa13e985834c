package org.linkgauge.internal.format.csv;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.UncheckedIOException;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;

/** {@code summary.csv}: one row per point. The columns are the record's own fields, so the two cannot drift apart. */
public final class SummaryCsv {
    private static final CsvMapper CSV = new CsvMapper();

    private static final Map<Class<?>, List<String>> COLUMNS = new ConcurrentHashMap<>();

    private SummaryCsv() {}

    public static String render(Result result) {
        return table(result.points().stream()
                .map(point -> row(result.label(), point))
                .toList());
    }

    /** The first row names the columns. */
    static String table(List<Map<String, String>> rows) {
        if (rows.isEmpty()) {
            return "";
        }
        CsvSchema schema = CsvSchema.builder()
                .addColumns(rows.get(0).keySet(), CsvSchema.ColumnType.STRING)
                .build();
        try {
            return CSV.writer(schema.withHeader())
                    .with(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING)
                    .writeValueAsString(rows);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Map<String, String> row(String label, Point point) {
        Map<String, String> row = new LinkedHashMap<>();
        addFields(row, PointKey.class, point.key());
        row.put("label", text(label));
        addFields(row, Route.class, point.route());
        row.put(
                "forks",
                point.figures() == null ? "" : Integer.toString(point.forks().size()));
        addFields(row, Figures.class, point.figures());
        row.put(
                "load_mb_s",
                point.loadMbS().map(mbS -> cell(DoubleNode.valueOf(mbS))).orElse(""));
        row.put("disturbances", point.disturbances().stream().map(Names::of).collect(Collectors.joining(" ")));
        row.put("status", Names.of(point.status()));
        row.put("reason", text(Objects.requireNonNullElse(point.reason(), "")));
        return row;
    }

    /** Sets a column for each field of {@code type}, from the field of that name in {@code value}. */
    static void addFields(Map<String, String> row, Class<?> type, @Nullable Object value) {
        JsonNode fields = Json.MAPPER.valueToTree(value == null ? Map.of() : value);
        COLUMNS.computeIfAbsent(type, SummaryCsv::columns).forEach(name -> row.put(name, cell(fields.path(name))));
    }

    private static List<String> columns(Class<?> type) {
        return Json.MAPPER
                .getSerializationConfig()
                .introspect(Json.MAPPER.constructType(type))
                .findProperties()
                .stream()
                .map(field -> field.getName())
                .toList();
    }

    private static String cell(JsonNode value) {
        if (value.isFloatingPointNumber()) {
            return value.decimalValue()
                    .round(new MathContext(7))
                    .stripTrailingZeros()
                    .toPlainString();
        }
        return value.isTextual() ? text(value.textValue()) : value.asText("");
    }

    /** A spreadsheet would run a cell that starts like a formula; a leading apostrophe keeps it text. */
    static String text(String value) {
        return value.matches("(?s)\\s*[=+\\-@].*") ? "'" + value : value;
    }
}
