package org.linkgauge.internal.analysis.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Finding;
import org.linkgauge.internal.result.PortInfo;

/**
 * Holds each port against its like on other hosts, and against what its card can do. A port that has less than its like
 * is a finding. What a site may have chosen, or what all hosts share, is a note.
 */
public final class PortComparison {
    private static final int MOST_NAMED = 4;

    private final List<Finding> findings = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    /** One port, and the ranks that stand for it. */
    private record Plugged(String host, PortInfo port, List<Integer> ranks) {
        String model() {
            return port.card() == null ? "" : port.card().model();
        }

        String name() {
            return port.name() + " of " + host;
        }
    }

    /** Of all the ports of some hosts, which may lead to different networks: those of one name are alike. */
    public static PortComparison ofHosts(List<Endpoint> ranks) {
        return new PortComparison(ranks, PortInfo::name);
    }

    /** Of the ports that exchanged data with each other. A host's rails may differ by design, so each is compared by itself. */
    static PortComparison ofMatrix(List<Endpoint> ranks) {
        boolean onePerHost = groups(plugged(ranks), Plugged::host).stream().allMatch(ports -> ports.size() == 1);
        return new PortComparison(ranks, onePerHost ? PortInfo::kind : PortInfo::name);
    }

    private PortComparison(List<Endpoint> ranks, Function<PortInfo, Object> likeness) {
        List<Plugged> all = plugged(ranks);
        for (List<Plugged> alike : groups(all, one -> likeness.apply(one.port()))) {
            List<Plugged> down = only(alike, port -> !port.up());
            if (!down.isEmpty() && down.size() < alike.size()) {
                notes.add(names(down) + (down.size() == 1 ? " is" : " are") + " down, and the like is up: "
                        + names(only(alike, PortInfo::up)));
            }
        }
        List<Plugged> up = only(all, PortInfo::up);
        for (List<Plugged> alike : groups(up, one -> likeness.apply(one.port()))) {
            differences(alike, PortInfo::mtu, "MTUs differ, so large packets may be lost or split");
            groups(alike, Plugged::model).forEach(same -> differences(same, PortInfo::firmware, "firmware differs"));
        }
        // An RDMA port and its network interface have one cable and one slot.
        Set<List<String>> rdmaCards = only(up, port -> port.kind() != PortInfo.Kind.INTERFACE).stream()
                .map(PortComparison::card)
                .collect(Collectors.toSet());
        List<Plugged> physical = only(up, port -> port.pcie() != null).stream()
                .filter(one -> one.port().kind() != PortInfo.Kind.INTERFACE || !rdmaCards.contains(card(one)))
                .toList();
        List<Plugged> narrow = new ArrayList<>();
        for (List<Plugged> alike : groups(physical, one -> List.of(likeness.apply(one.port()), one.model()))) {
            List<Plugged> rated = only(alike, port -> port.lineMbS() != null);
            if (rates(rated).isEmpty()) {
                differences(rated, PortInfo::rate, "ports of one model negotiated different rates");
            }
            narrow.addAll(links(alike));
        }
        List<Plugged> others = only(physical, port -> port.pcieShortfall().isPresent()).stream()
                .filter(one -> !narrow.contains(one))
                .toList();
        groups(others, one -> one.port().pcieShortfall())
                .forEach(same -> notes.add(names(same)
                        + (same.size() == 1 ? " has " : " each have ")
                        + same.get(0).port().pcieShortfall().orElseThrow()));
    }

    public List<Finding> findings() {
        return findings;
    }

    public List<String> notes() {
        return notes;
    }

    private List<Plugged> rates(List<Plugged> alike) {
        return belowUsual(
                alike,
                "slow-port",
                port -> requireNonNull(port.lineMbS()),
                port -> String.valueOf(port.rate()),
                "Check the cable, the transceivers and the switch's port");
    }

    private List<Plugged> links(List<Plugged> alike) {
        return belowUsual(
                alike,
                "slow-pcie",
                port -> requireNonNull(port.pcie()).mbS(),
                port -> "PCIe " + port.pcie(),
                "Reseat the card, and check its slot and riser");
    }

    /** The usual figure is the commonest, and of two such the higher. Returns the ports that it blames. */
    private List<Plugged> belowUsual(
            List<Plugged> alike,
            String kind,
            ToDoubleFunction<PortInfo> figure,
            Function<PortInfo, String> words,
            String advice) {
        ToDoubleFunction<List<Plugged>> figureOf =
                same -> figure.applyAsDouble(same.get(0).port());
        Collection<List<Plugged>> byFigure = groups(alike, one -> figure.applyAsDouble(one.port()));
        List<Plugged> blamed = new ArrayList<>();
        for (List<Plugged> same : byFigure) {
            List<Plugged> usual = Collections.max(
                    byFigure, Comparator.<List<Plugged>>comparingInt(List::size).thenComparingDouble(figureOf));
            if (figureOf.applyAsDouble(same) < figureOf.applyAsDouble(usual)) {
                String own = words.apply(same.get(0).port());
                String others = words.apply(usual.get(0).port());
                blamed.addAll(same);
                findings.add(new Finding(
                        kind,
                        names(same) + " negotiated " + own + ", where "
                                + (usual.size() == 1
                                        ? names(usual) + " has "
                                        : usual.size() + " of the same model have ")
                                + others + ". " + advice,
                        same.stream()
                                .flatMap(one -> one.ranks().stream())
                                .distinct()
                                .toList(),
                        same.stream().map(Plugged::host).distinct().toList(),
                        new TreeMap<>(Map.of(
                                Finding.SCOPE,
                                "host",
                                "subject",
                                names(same),
                                "negotiated_mb_s",
                                figureOf.applyAsDouble(same),
                                "usual_mb_s",
                                figureOf.applyAsDouble(usual)))));
            }
        }
        return blamed;
    }

    /** The rarest value comes first. */
    private void differences(List<Plugged> alike, Function<PortInfo, @Nullable String> fact, String words) {
        Collection<List<Plugged>> byValue =
                groups(only(alike, port -> fact.apply(port) != null), one -> String.valueOf(fact.apply(one.port())));
        if (byValue.size() > 1) {
            notes.add(words + ": "
                    + byValue.stream()
                            .sorted(Comparator.comparingInt(List::size))
                            .map(same -> fact.apply(same.get(0).port()) + " on " + names(same))
                            .collect(Collectors.joining("; ")));
        }
    }

    private static List<Plugged> plugged(List<Endpoint> ranks) {
        Map<List<String>, Plugged> byName = new LinkedHashMap<>();
        for (Endpoint rank : ranks) {
            for (PortInfo port : rank.ports()) {
                byName.computeIfAbsent(
                                List.of(rank.host(), port.name()),
                                unused -> new Plugged(rank.host(), port, new ArrayList<>()))
                        .ranks()
                        .add(rank.rank());
            }
        }
        return List.copyOf(byName.values());
    }

    private static List<String> card(Plugged one) {
        PortInfo.Card card = one.port().card();
        return List.of(one.host(), card == null ? "" : card.address());
    }

    private static List<Plugged> only(List<Plugged> ports, Predicate<PortInfo> wanted) {
        return ports.stream().filter(one -> wanted.test(one.port())).toList();
    }

    private static Collection<List<Plugged>> groups(List<Plugged> ports, Function<Plugged, Object> key) {
        return ports.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    private static String names(List<Plugged> ports) {
        return Names.some(ports.stream().map(Plugged::name).toList(), MOST_NAMED);
    }
}
