package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;

/** The switches of a cluster, and the hosts below each. */
public final class Topology {
    public static final Topology NONE = new Topology();

    private final Map<String, TopologyFile.Children> lines = new LinkedHashMap<>();
    private final Map<String, Integer> levels = new HashMap<>();

    private Topology() {}

    public static Topology read(Path file) {
        Topology topology = new Topology();
        topology.lines.putAll(TopologyFile.read(file));
        topology.lines.keySet().forEach(name -> topology.level(name, new LinkedHashSet<>(), file));
        return topology;
    }

    /** The switches that some of these hosts are below.  */
    public List<Matrix.Switch> above(List<Endpoint> ranks) {
        Map<String, Set<String>> hosts = hostsByNode(ranks);
        Map<String, Set<String>> below = new HashMap<>();
        List<Matrix.Switch> switches = new ArrayList<>();
        lines.keySet().stream()
                .sorted(Comparator.comparing(name -> requireNonNull(levels.get(name))))
                .forEachOrdered(name -> {
                    TopologyFile.Children line = requireNonNull(lines.get(name));
                    Set<String> own = new TreeSet<>();
                    line.nodes().forEach(node -> own.addAll(hosts.getOrDefault(bare(node), Set.of())));
                    line.switches().forEach(child -> own.addAll(requireNonNull(below.get(child))));
                    below.put(name, own);
                    if (!own.isEmpty()) {
                        switches.add(new Matrix.Switch(name, requireNonNull(levels.get(name)), List.copyOf(own)));
                    }
                });
        return switches;
    }

    /** Says which hosts the file does not know, if there was a file. */
    public Optional<String> missing(List<Endpoint> ranks) {
        Set<String> hosts = ranks.stream().map(Endpoint::host).collect(Collectors.toCollection(TreeSet::new));
        above(ranks).forEach(device -> device.hosts().forEach(hosts::remove));
        return lines.isEmpty() || hosts.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        hosts.size() + " host(s), such as " + hosts.iterator().next()
                                + ", are not in the topology file, so no switch can be blamed for them");
    }

    /** A host is the node of its own name. Failing that, a name without a domain stands for the one that has it with a domain. */
    private Map<String, Set<String>> hostsByNode(List<Endpoint> ranks) {
        Map<String, Set<String>> nodes = byShortName(lines.values().stream().flatMap(line -> line.nodes().stream()));
        Map<String, Set<String>> hosts = byShortName(ranks.stream().map(Endpoint::host));
        Map<String, Set<String>> found = new HashMap<>();
        for (Endpoint rank : ranks) {
            String name = bare(rank.host());
            String stem = shortName(name);
            Set<String> alike = nodes.getOrDefault(stem, Set.of());
            boolean only = alike.size() == 1
                    && requireNonNull(hosts.get(stem)).size() == 1
                    && (name.equals(stem) || alike.contains(stem));
            found.computeIfAbsent(only ? alike.iterator().next() : name, unused -> new HashSet<>())
                    .add(rank.host());
        }
        return found;
    }

    private static Map<String, Set<String>> byShortName(Stream<String> names) {
        return names.map(Topology::bare).collect(Collectors.groupingBy(Topology::shortName, Collectors.toSet()));
    }

    private static String bare(String host) {
        return host.toLowerCase(Locale.ROOT).replaceFirst("^.*@", "");
    }

    private int level(String name, Set<String> path, Path file) {
        TopologyFile.Children line = lines.get(name);
        if (line == null || !path.add(name)) {
            throw new UsageException(
                    file + ": the switch " + name + (line == null ? " is not defined" : " is below itself"));
        }
        if (!levels.containsKey(name)) {
            levels.put(
                    name,
                    line.switches().stream()
                            .mapToInt(child -> 1 + level(child, path, file))
                            .max()
                            .orElse(0));
        }
        path.remove(name);
        return requireNonNull(levels.get(name));
    }

    private static String shortName(String host) {
        return host.replaceFirst("^([^.]*[a-z][^.]*)\\..*", "$1");
    }
}
