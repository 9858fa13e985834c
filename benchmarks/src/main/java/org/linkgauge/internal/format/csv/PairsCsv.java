package org.linkgauge.internal.format.csv;

import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Series;

/** A matrix in the columns of {@link SummaryCsv}: a row per directed pair and series, then the points of all ranks. */
public final class PairsCsv {
    /** A matrix with more rows gets no {@code summary.csv} unless it is exported. */
    public static final long MOST_SUMMARY_ROWS = 1_000_000;

    private PairsCsv() {}

    /** Writes row by row, and leaves {@code out} open. */
    public static void write(Result result, Matrix matrix, Pairs pairs, Writer out) throws IOException {
        SequenceWriter rows = new CsvMapper()
                .writer(CsvSchema.emptySchema())
                .with(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING)
                .writeValues(out);
        boolean headed = false;
        for (int index = 0; index < matrix.series().size(); index++) {
            Series series = matrix.series().get(index);
            Point blank = new Point(
                    series.key(), Point.Status.OK, null, series.route(), series.scale(), null, List.of(), List.of());
            Map<String, String> row = SummaryCsv.row(result.label(), blank);
            headed = head(rows, row, headed);
            for (Endpoint src : matrix.ranks()) {
                for (Cell cell : pairs.row(index, src.rank())) {
                    fill(row, series, cell, src, matrix.ranks().get(cell.dst()));
                    rows.write(row.values());
                }
            }
        }
        for (Point point : result.points()) {
            Map<String, String> row = SummaryCsv.row(result.label(), point);
            headed = head(rows, row, headed);
            rows.write(row.values());
        }
        rows.flush();
    }

    private static boolean head(SequenceWriter rows, Map<String, String> row, boolean headed) throws IOException {
        if (!headed) {
            rows.write(row.keySet());
        }
        return true;
    }

    private static void fill(Map<String, String> row, Series series, Cell cell, Endpoint src, Endpoint dst) {
        double bandwidth = series.bandwidthMbS(cell.meanNs());
        int streams = series.scale().streams();
        row.put("src_rank", Integer.toString(src.rank()));
        row.put("dst_rank", Integer.toString(dst.rank()));
        row.put("src_host", SummaryCsv.text(src.host()));
        row.put("dst_host", SummaryCsv.text(dst.host()));
        row.put("src_device", SummaryCsv.text(Objects.requireNonNullElse(src.device(), "")));
        row.put("dst_device", SummaryCsv.text(Objects.requireNonNullElse(dst.device(), "")));
        row.put("forks", cell.ok() ? "1" : "");
        row.put("samples", cell.ok() ? Integer.toString(cell.samples()) : "");
        row.put("latency_mean_ns", number(cell.meanNs()));
        row.put("latency_min_ns", number(cell.minNs()));
        row.put("latency_p50_ns", number(cell.p50Ns()));
        row.put("latency_p99_ns", number(cell.p99Ns()));
        row.put("latency_p999_ns", number(cell.p999Ns()));
        row.put("latency_max_ns", number(cell.maxNs()));
        row.put("bandwidth_mb_s", number(bandwidth));
        row.put("forward_mb_s", number(bandwidth / streams));
        row.put("reverse_mb_s", streams == 2 ? number(bandwidth / 2) : "");
        row.put("messages_per_s", number(series.scale().messagesPerSecond(cell.meanNs())));
        row.put("status", Names.of(cell.state().status()));
        row.put("reason", cell.state().reason());
    }

    private static String number(double value) {
        return Double.isNaN(value)
                ? ""
                : new BigDecimal(value)
                        .round(new MathContext(7))
                        .stripTrailingZeros()
                        .toPlainString();
    }
}
