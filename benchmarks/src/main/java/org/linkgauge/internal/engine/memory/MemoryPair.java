package org.linkgauge.internal.engine.memory;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.linkgauge.internal.common.Names;

/** The memory of the source rank's buffers, and of the destination rank's. */
public record MemoryPair(MemoryKind src, MemoryKind dst) {
    /** Parses {@code KIND} or {@code SRC:DST}. */
    public static MemoryPair parse(String text) {
        String[] kinds = text.split(":", 2);
        return new MemoryPair(MemoryKind.parse(kinds[0]), MemoryKind.parse(kinds[kinds.length - 1]));
    }

    /** Parses a list of pairs, or {@code all}, which leaves out the second pool. */
    public static List<MemoryPair> parseList(String text) {
        if (text.strip().equalsIgnoreCase("all")) {
            Set<MemoryKind> kinds = EnumSet.range(MemoryKind.HOST, MemoryKind.FABRIC);
            return kinds.stream()
                    .flatMap(src -> kinds.stream().map(dst -> new MemoryPair(src, dst)))
                    .toList();
        }
        return Arrays.stream(text.split(",", -1))
                .map(MemoryPair::parse)
                .distinct()
                .toList();
    }

    @Override
    public String toString() {
        return src == dst ? Names.of(src) : Names.of(src) + ":" + Names.of(dst);
    }
}
