package org.linkgauge.internal.format.csv;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.IOException;
import java.io.Writer;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pace;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Source;

/**
 * Points as one table, for {@code summary.csv} and for export. The columns are the model's own fields, so the two cannot
 * drift apart. A matrix has a row for each directed pair and series, and is written row by row.
 */
public final class Csv implements Exporter {
    private static final Map<Class<?>, Map<String, Method>> COLUMNS = new ConcurrentHashMap<>();

    /** They are moved behind those of format 1, which so keep their places. */
    private static final List<String> LAST_COLUMNS = List.of("pairs", "in_place", "fastest_rank_ns", "slowest_rank_ns");

    @Override
    public Document.Text export(Export request) {
        List<Source> sources = request.sources();
        if (sources.size() > 1
                && sources.stream().anyMatch(source -> source.matrix().isPresent())) {
            throw new UsageException("a matrix is exported to csv by itself; name only that result");
        }
        return out -> write(sources, request.perFork(), out);
    }

    /** With {@code perFork}, each fork or pass has a row, and the column {@code fork} stands for {@code forks}. */
    public static void write(List<Source> sources, boolean perFork, Writer out) throws IOException {
        CsvRows rows = new CsvRows(out, header(sources, perFork));
        for (Source source : sources) {
            String label =
                    source.ours() && sources.size() == 1 ? source.result().label() : source.name();
            Matrix matrix = source.result().matrix();
            for (int series = 0; matrix != null && series < matrix.series().size(); series++) {
                for (Endpoint src : matrix.ranks()) {
                    Consumer<Cell> add = cell -> rows.add(row(label, cell, matrix, perFork));
                    if (perFork) {
                        source.pairs().history(series, src.rank(), add);
                    } else {
                        source.pairs().row(series, src.rank()).forEach(add);
                    }
                }
            }
            for (Point point : source.points()) {
                List<Point> parts = perFork && point.figures() != null
                        ? point.forks().stream().map(point::only).toList()
                        : List.of(point);
                parts.forEach(part -> rows.add(row(label, part, perFork)));
            }
        }
        rows.flush();
    }

    /** A run that ended before its first figure has it too. */
    private static List<String> header(List<Source> sources, boolean perFork) {
        PointKey any = new PointKey("", "", "", "", "", "", 0, 1, null, false, 0, 1);
        List<String> names = new ArrayList<>(
                row("", Point.without(any, Point.Status.SKIPPED, ""), perFork).keySet());
        if (sources.stream().anyMatch(source -> source.matrix().isPresent())) {
            names.addAll(List.of("time", "retransmissions"));
        }
        return names;
    }

    private static Map<String, @Nullable Object> row(String label, Point point, boolean perFork) {
        Map<String, @Nullable Object> row = new LinkedHashMap<>();
        Fork first = point.figures() == null ? null : point.forks().get(0);
        addFields(row, "", PointKey.class, point.key());

        row.put("label", label);
        addFields(row, "", Route.class, point.route());
        row.remove("nvlink_share");
        row.remove("hardware");
        row.put(
                perFork ? "fork" : "forks",
                first == null ? null : perFork ? first.fork() : point.forks().size());
        addFields(row, "", Figures.class, point.figures());
        row.put("load_mb_s", point.loadMbS().orElse(null));
        row.put("disturbances", point.disturbances().stream().map(Names::of).collect(Collectors.joining(" ")));
        row.put("status", point.status());
        row.put("reason", point.reason());
        if (perFork) {
            addFields(row, "before_", Pace.class, first == null ? null : first.paceBefore());
            addFields(row, "after_", Pace.class, first == null ? null : first.paceAfter());
        }
        row.put("ranks", point.key().ranks() == 0 ? null : point.key().ranks());
        LAST_COLUMNS.forEach(name -> row.put(name, row.remove(name)));
        row.put(
                "jmh_score_ns",
                point.figures() == null ? null : point.jmhScoreNs().orElse(null));
        return row;
    }

    static Map<String, @Nullable Object> row(String label, Cell cell, Matrix matrix, boolean perFork) {
        Map<String, @Nullable Object> row = row(label, cell.point(matrix), perFork);
        Cell.Context context = cell.context();

        row.put("time", context.known() ? context.time() : null);
        row.put("retransmissions", context.known() && cell.ok() ? context.retransmissions() : null);
        return row;
    }

    private static void addFields(
            Map<String, @Nullable Object> row, String prefix, Class<?> type, @Nullable Object value) {
        COLUMNS.computeIfAbsent(type, Csv::columns).forEach((name, accessor) -> {
            try {
                row.put(prefix.isEmpty() ? name : prefix + name, value == null ? null : accessor.invoke(value));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(name, e);
            }
        });
    }

    private static Map<String, Method> columns(Class<?> type) {
        Map<String, Method> columns = new LinkedHashMap<>();
        for (RecordComponent field : type.getRecordComponents()) {
            columns.put(
                    PropertyNamingStrategies.SnakeCaseStrategy.INSTANCE.translate(field.getName()),
                    field.getAccessor());
        }
        return columns;
    }
}
