package org.linkgauge.internal.format.csv;

import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.analysis.diagnosis.Diagnosis;
import org.linkgauge.internal.result.Matrix;

/** {@code events.csv}: every measurement of a soak in which something was wrong, with its time, pair by pair. */
public final class EventsCsv {
    public static final String FILE = "events.csv";

    private static final List<String> COLUMNS = List.of(
            "time",
            "pass",
            "event",
            "pattern",
            "size_bytes",
            "src_rank",
            "src_host",
            "dst_rank",
            "dst_host",
            "stall_ns",
            "retransmissions",
            "latency_mean_ns",
            "bandwidth_mb_s");

    private EventsCsv() {}

    public static void write(Matrix matrix, Diagnosis diagnosis, Writer out) throws IOException {
        CsvRows rows = new CsvRows(out, COLUMNS);
        diagnosis.events(event -> {
            Map<String, @Nullable Object> row = Csv.row("", event.cell(), matrix, false);
            row.put("pass", event.cell().context().pass());
            row.put("event", event.what());
            row.put("stall_ns", event.stallNs() > 0 ? event.stallNs() : null);
            rows.add(row);
        });
        rows.flush();
    }
}
