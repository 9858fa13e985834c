package org.linkgauge.internal.format.csv;

import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes rows under a header. Text stays text in a spreadsheet. */
public final class CsvRows {
    private static final MathContext DIGITS = new MathContext(7);

    private final SequenceWriter rows;
    private final List<String> columns;

    /** It leaves {@code out} open. */
    public CsvRows(Writer out, List<String> columns) throws IOException {
        this.columns = columns;
        rows = new CsvMapper()
                .writer(CsvSchema.emptySchema())
                .with(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING)
                .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
                .writeValues(out);
        write(columns);
    }

    public void add(Map<String, @Nullable Object> row) {
        write(columns.stream().map(column -> cell(row.get(column))).toList());
    }

    public void flush() throws IOException {
        rows.flush();
    }

    private void write(List<String> cells) {
        try {
            rows.write(cells);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A spreadsheet would run text that starts like a formula; a leading apostrophe keeps it text. */
    private static String cell(@Nullable Object value) {
        if (value instanceof Double number) {
            return BigDecimal.valueOf(number).round(DIGITS).stripTrailingZeros().toPlainString();
        }
        if (value instanceof String text
                && !text.isBlank()
                && "=+-@".indexOf(text.stripLeading().charAt(0)) >= 0) {
            return "'" + text;
        }
        return Objects.toString(value, "");
    }
}
