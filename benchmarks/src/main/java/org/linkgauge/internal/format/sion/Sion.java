package org.linkgauge.internal.format.sion;

import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.format.InputFile;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Series;
import org.linkgauge.internal.result.Source;

/** LinkTest's result file, which holds one series of one matrix. */
public final class Sion implements Importer, Exporter {
    @Override
    public boolean recognizes(InputFile file) {
        return Files.isRegularFile(file.path()) && SionFile.isOne(file.path());
    }

    @Override
    public Source read(InputFile file) {
        LinkTestReader reader = new LinkTestReader(file.path());
        Instant written = Instant.ofEpochSecond(file.path().toFile().lastModified() / 1000);
        List<String> notes = List.of("a SION file names no transport or pattern; its times are taken as a ping-pong's");
        return new Source(
                file.name(),
                Result.imported(
                        "linktest", String.valueOf(file.path().getFileName()), written, List.of(), reader.matrix()),
                reader,
                new Source.Origin("sion", Map.of("tool", "LinkTest"), notes));
    }

    @Override
    public Document.Bytes export(Export request) {
        Source source = request.sources().get(0);
        Matrix matrix = source.matrix()
                .filter(unused -> request.sources().size() == 1)
                .orElseThrow(() ->
                        new UsageException("a SION file holds one matrix; name one result of 'linkgauge matrix'"));
        Series first = matrix.series().get(0);
        if (matrix.series().size() > 1 || !first.key().info().equals(PatternInfo.PING_PONG)) {
            request.note()
                    .accept("a SION file holds one series and does not name its pattern; this is " + first.name()
                            + ". Choose with --pattern and --size.");
        }
        LinkTestWriter writer = new LinkTestWriter(matrix, 0, source.pairs(), LinkTestWriter.Run.PLAIN);
        return (file, out) -> writer.write(String.valueOf(file.getFileName()), out);
    }
}
