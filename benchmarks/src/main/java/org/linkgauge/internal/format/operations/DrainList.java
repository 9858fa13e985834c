package org.linkgauge.internal.format.operations;

import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Document;
import org.linkgauge.internal.format.Export;
import org.linkgauge.internal.format.Exporter;
import org.linkgauge.internal.format.text.VerdictText;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Source;

/** The hosts that the findings blame by themselves, one on a line. A later matrix that passes takes its hosts off. */
public final class DrainList implements Exporter {
    @Override
    public Document export(Export request) {
        for (Source source : request.sources()) {
            if (!source.ours()) {
                throw new UsageException(
                        source.name()
                                + " has no findings of Linkgauge's; diagnose it first, with 'linkgauge matrix --from FILE --out DIR'");
            }
            if (source.result().verdict() != Result.Verdict.PASS
                    && source.result().drain().isEmpty()) {
                request.note()
                        .accept(source.name() + " blames no host by itself, but is no pass: "
                                + VerdictText.line(source.result()));
            }
        }
        Set<String> drain = new LinkedHashSet<>();
        for (Source source : request.sources().stream()
                .sorted(Comparator.comparing(it -> Instant.parse(it.result().started())))
                .toList()) {
            if (source.result().verdict() == Result.Verdict.PASS) {
                source.matrix().ifPresent(matrix -> matrix.ranks().forEach(rank -> drain.remove(rank.host())));
            }
            drain.addAll(source.result().drain());
        }
        return Document.of(
                drain.stream().map(host -> Names.oneLine(host) + "\n").collect(Collectors.joining()));
    }
}
