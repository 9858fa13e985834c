package org.linkgauge.internal.measure.matrix;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.job.launch.Hosts;

/** Reads Slurm's {@code topology.conf} or {@code topology.yaml}, or what {@code scontrol show topology} prints. Blocks count as switches below one more. */
final class TopologyFile {
    private static final List<String> KEYS = List.of(
            "SwitchName",
            "Nodes",
            "Switches",
            "LinkSpeed",
            "Level",
            "BlockName",
            "BlockSizes",
            "BlockSize",
            "BlockIndex",
            "AggregatedBlock");

    private final Map<String, Children> switches = new LinkedHashMap<>();
    private boolean ofBlocks;

    /** What is plugged into a switch. */
    record Children(List<String> nodes, List<String> switches) {}

    private TopologyFile() {}

    /** By the name of each switch. */
    static Map<String, Children> read(Path file) {
        String text = TextFiles.read("topology file", file);
        TopologyFile reader = new TopologyFile();
        try {
            if (text.lines().anyMatch(line -> line.matches("\\s*-\\s+topology\\s*:.*"))) {
                reader.readYaml(text);
            } else {
                reader.readLines(text.lines().toList());
            }
        } catch (UsageException e) {
            throw new UsageException(file + ", " + e.getMessage(), e);
        }
        if (reader.switches.isEmpty()) {
            throw new UsageException("the topology file " + file + " names no switch");
        }
        if (reader.ofBlocks) {
            reader.switches.put("above all blocks", new Children(List.of(), List.copyOf(reader.switches.keySet())));
        }
        return reader.switches;
    }

    private void readLines(List<String> lines) {
        StringBuilder joined = new StringBuilder();
        for (int i = 0; i < lines.size(); i++) {
            String line =
                    lines.get(i).replaceFirst("#.*", "").replaceAll("\\h+", " ").strip();
            boolean continued = line.endsWith("\\") && i + 1 < lines.size();
            joined.append(continued ? line.substring(0, line.length() - 1) : line);
            try {
                if (!continued && !joined.isEmpty()) {
                    readLine(joined.toString());
                    joined.setLength(0);
                }
            } catch (UsageException e) {
                throw new UsageException("line " + (i + 1) + ": " + e.getMessage(), e);
            }
        }
    }

    private void readLine(String line) {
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
        values.values().remove("(null)");
        if (values.containsKey("BlockName")) {
            ofBlocks = true;
            add(values.get("BlockName"), values.get("Nodes"), null);
        } else if (values.containsKey("SwitchName")
                || !(values.containsKey("BlockSizes") || values.containsKey("AggregatedBlock"))) {
            // scontrol lists every node below an upper switch, and so gives both.
            if (values.containsKey("Nodes") == values.containsKey("Switches") && !values.containsKey("Level")) {
                throw new UsageException("a switch needs SwitchName, and either Nodes or Switches");
            }
            add(
                    values.getOrDefault("SwitchName", ""),
                    values.containsKey("Switches") ? null : values.get("Nodes"),
                    values.get("Switches"));
        }
    }

    /** Of several topologies, it takes the cluster's default. */
    private void readYaml(String text) {
        List<JsonNode> all = new ArrayList<>();
        try {
            new YAMLMapper().readTree(text).forEach(all::add);
        } catch (JsonProcessingException e) {
            throw new UsageException(
                    "line " + (e.getLocation() == null ? 1 : e.getLocation().getLineNr()) + ": this is not valid YAML",
                    e);
        }
        JsonNode chosen = all.stream()
                .filter(it -> all.size() == 1 || it.path("cluster_default").asBoolean())
                .findFirst()
                .orElseThrow(() -> new UsageException(
                        "which has several topologies: give the one to use 'cluster_default: true'"));
        if (!chosen.has("tree") && !chosen.has("block")) {
            throw new UsageException("topology " + chosen.path("topology").asText()
                    + ": it is no tree and has no blocks, so leave out --topology");
        }
        ofBlocks = !chosen.has("tree");
        for (JsonNode item : chosen.at(ofBlocks ? "/block/blocks" : "/tree/switches")) {
            String name = item.path(ofBlocks ? "block" : "switch").asText();
            try {
                item.properties().forEach(field -> {
                    if (!Names.choose("key", field.getKey(), List.of("switch", "block", "nodes", "children"))
                                    .equals(field.getKey())
                            || field.getValue().isContainerNode()) {
                        throw new UsageException(
                                "write " + field.getKey() + " in lower case, with a value such as n[01-16]");
                    }
                });
                add(name, item.path("nodes").asText(null), item.path("children").asText(null));
            } catch (UsageException e) {
                throw new UsageException("at '" + name + "': " + e.getMessage(), e);
            }
        }
    }

    private void add(String name, @Nullable String nodes, @Nullable String below) {
        if (name.isEmpty()) {
            throw new UsageException("a switch or block needs a name");
        }
        if (switches.put(name, new Children(names(nodes), names(below))) != null) {
            throw new UsageException("the switch " + name + " is defined twice");
        }
    }

    private static List<String> names(@Nullable String list) {
        return list == null ? List.of() : Hosts.parse(list);
    }
}
