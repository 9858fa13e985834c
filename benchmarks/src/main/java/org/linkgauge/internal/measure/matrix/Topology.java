package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.job.launch.Hosts;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;

/** The switches of Slurm's {@code topology.conf}. */
public final class Topology {
    public static final Topology NONE = new Topology();

    private static final List<String> KEYS = List.of("SwitchName", "Nodes", "Switches", "LinkSpeed");

    private final Map<String, Line> lines = new LinkedHashMap<>();
    private final Map<String, Integer> levels = new HashMap<>();

    private record Line(List<String> nodes, List<String> switches) {}

    private Topology() {}

    public static Topology read(Path file) {
        Topology topology = new Topology();
        List<String> lines = TextFiles.read("topology file", file).lines().toList();
        StringBuilder joined = new StringBuilder();
        for (int i = 0; i < lines.size(); i++) {
            String line =
                    lines.get(i).replaceFirst("#.*", "").replaceAll("\\h+", " ").strip();
            boolean continued = line.endsWith("\\") && i + 1 < lines.size();
            joined.append(continued ? line.substring(0, line.length() - 1) : line);
            try {
                if (!continued && !joined.isEmpty()) {
                    topology.add(joined.toString());
                    joined.setLength(0);
                }
            } catch (UsageException e) {
                throw new UsageException(file + ", line " + (i + 1) + ": " + e.getMessage(), e);
            }
        }
        if (topology.lines.isEmpty()) {
            throw new UsageException("the topology file " + file + " names no switch");
        }
        topology.lines.keySet().forEach(name -> topology.level(name, new LinkedHashSet<>(), file));
        return topology;
    }

    /** The switches that some of these hosts are below. A host matches with or without its domain. */
    public List<Matrix.Switch> above(List<Endpoint> ranks) {
        Map<String, Set<String>> hosts = ranks.stream()
                .map(Endpoint::host)
                .collect(Collectors.groupingBy(Topology::shortName, Collectors.toSet()));
        Map<String, Set<String>> below = new HashMap<>();
        List<Matrix.Switch> switches = new ArrayList<>();
        lines.keySet().stream()
                .sorted(Comparator.comparing(name -> requireNonNull(levels.get(name))))
                .forEachOrdered(name -> {
                    Line line = requireNonNull(lines.get(name));
                    Set<String> own = new TreeSet<>();
                    line.nodes().forEach(node -> own.addAll(hosts.getOrDefault(shortName(node), Set.of())));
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

    private void add(String line) {
        Map<String, String> values = new HashMap<>();
        for (String word : line.replaceAll(" ?= ?", "=").replace(", ", ",").split(" ", -1)) {
            String[] keyAndValue = word.split("=", 2);
            if (keyAndValue.length < 2) {
                throw new UsageException("'" + word
                        + "' is not KEY=VALUE; write a switch as SwitchName=s0 Nodes=n[01-16], and # before a comment");
            }
            String key = Names.choose("key", keyAndValue[0], KEYS);
            if (values.put(key, keyAndValue[1].replace("\"", "")) != null) {
                throw new UsageException(key + " is set twice");
            }
        }
        String name = values.getOrDefault("SwitchName", "");
        if (name.isEmpty() || values.containsKey("Nodes") == values.containsKey("Switches")) {
            throw new UsageException("a switch needs SwitchName, and either Nodes or Switches");
        }
        if (lines.put(name, new Line(names(values.get("Nodes")), names(values.get("Switches")))) != null) {
            throw new UsageException("the switch " + name + " is defined twice");
        }
    }

    private int level(String name, Set<String> path, Path file) {
        Line line = lines.get(name);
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

    private static List<String> names(@Nullable String list) {
        return list == null ? List.of() : Hosts.parse(list);
    }

    private static String shortName(String host) {
        return host.toLowerCase(Locale.ROOT).replaceFirst("^.*@", "").replaceFirst("^([^.]*[a-z][^.]*)\\..*", "$1");
    }
}
