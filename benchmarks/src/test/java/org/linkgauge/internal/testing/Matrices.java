package org.linkgauge.internal.testing;

import java.util.List;
import java.util.stream.IntStream;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Shards;

/** Reads the pairs of a run that was given {@code --out out}. */
public final class Matrices {
    private Matrices() {}

    public static List<Cell> cells(Program.Ran ran, int series) {
        int ranks = ran.result().matrix().ranks().size();
        Shards shards = new Shards(ran.folder().resolve("out"), ranks);
        return IntStream.range(0, ranks)
                .boxed()
                .flatMap(src -> shards.row(series, src).stream())
                .toList();
    }
}
