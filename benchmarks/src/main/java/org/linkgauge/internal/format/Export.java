package org.linkgauge.internal.format;

import java.util.List;
import java.util.function.Consumer;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Source;

/**
 * What a user asks of an {@link Exporter}.
 *
 * @param perFork whether each fork gets a row of its own
 * @param figures the names of the figures to draw
 * @param note tells the user something beside the document
 */
public record Export(List<Source> sources, boolean perFork, List<String> figures, Consumer<String> note) {

    /** The sources, for a format that holds sweeps and no matrix. */
    public List<Source> swept() {
        for (Source source : sources) {
            if (source.sweeps().isEmpty() && source.matrix().isPresent()) {
                throw new UsageException(source.name() + " is a matrix; export it as csv, json, latex, svg or sion");
            }
        }
        if (sources.stream().allMatch(source -> source.sweeps().isEmpty())) {
            throw new UsageException("no point was measured; --format csv says why");
        }
        return sources;
    }
}
