package org.linkgauge.internal.cli;

import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.linkgauge.internal.testing.Program;

/** Runs a command that starts no rank in this process. */
final class InProcess {
    private InProcess() {}

    static Program.Ran linkgauge(Path folder, Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = new Cli(Cli.COMMANDS, new PrintWriter(out), new PrintWriter(err)).run(Program.words(arguments));
        return new Program.Ran(status, out.toString(), err.toString(), folder);
    }

    static List<Map<String, String>> csv(String text) throws IOException {
        return new CsvMapper()
                .readerForMapOf(String.class)
                .with(CsvSchema.emptySchema().withHeader())
                .<Map<String, String>>readValues(text)
                .readAll();
    }
}
