package org.linkgauge.internal.format.text;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.PortInfo;

/** The ports of some hosts. Those that are alike share a row, so the odd one stands out. */
public final class PortTable {
    private static final int MOST_NAMED = 4;

    private PortTable() {}

    public static Section of(List<Endpoint> ranks) {
        Map<List<String>, Set<String>> hostsByRow = new LinkedHashMap<>();
        for (Endpoint rank : ranks) {
            rank.ports()
                    .forEach(port -> hostsByRow
                            .computeIfAbsent(cells(port), unused -> new LinkedHashSet<>())
                            .add(rank.host()));
        }
        List<List<String>> rows = hostsByRow.entrySet().stream()
                .map(row -> Stream.concat(row.getKey().stream(), Stream.of(Names.some(row.getValue(), MOST_NAMED)))
                        .toList())
                .sorted(Comparator.comparing(row -> row.get(0)))
                .toList();
        return new Section(
                "Ports",
                0,
                List.of("port", "rate", "line MB/s", "MTU", "PCIe", "NUMA node", "firmware", "hosts"),
                rows,
                rows.isEmpty() ? List.of("The kernel tells of none.") : List.of());
    }

    private static List<String> cells(PortInfo port) {
        String rate = port.rate() == null ? "-" : port.rate() + (port.lineMbS() == null ? ", nominal" : "");
        return List.of(
                port.name(),
                port.up() ? rate : "down",
                TextTable.number(port.up() ? port.lineMbS() : null),
                Objects.toString(port.mtu(), "-"),
                Objects.toString(port.pcie(), "-"),
                port.numaNode() < 0 ? "-" : Integer.toString(port.numaNode()),
                Objects.toString(port.firmware(), "-"));
    }
}
