package org.linkgauge.internal.format.text;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.result.Check;
import org.linkgauge.internal.result.PointKey;

/** The table of what {@code verify} covered. */
public final class CheckTable {
    public static final List<String> HEADINGS =
            List.of("transport", "operation", "memory", "carried by", "sizes", "messages", "MB", "verdict");

    private CheckTable() {}

    public static String render(List<Check> checks) {
        TextTable table = new TextTable(0, HEADINGS.toArray(String[]::new));
        checks.forEach(check -> table.add(row(check).toArray(String[]::new)));
        return table.render();
    }

    public static List<String> row(Check check) {
        PointKey key = check.key();
        String verdict = check.failingRanges() > 0
                ? "WRONG DATA"
                : check.hung() ? "HANGS" : check.messages() > 0 ? "right" : "not tried";
        return List.of(
                key.transport(),
                key.info().collective() ? key.pattern() : key.operation(),
                key.srcMemory() + " -> " + key.dstMemory() + (key.path().equals("direct") ? "" : ", " + key.path()),
                Stream.of(check.route().library(), check.route().protocol())
                        .filter(Objects::nonNull)
                        .collect(Collectors.joining(" over ")),
                Integer.toString(check.sizes()),
                Long.toString(check.messages()),
                TextTable.number(check.bytes() / 1e6),
                check.skipped() == null ? verdict : verdict + "; left out " + check.skipped());
    }
}
