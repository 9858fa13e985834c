package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.platform.host.Port;
import org.linkgauge.internal.result.RankRecord;

/** Gathers what {@code doctor} prints and learns, as one text without secrets. */
final class BugReport {
    private static final int MOST_NAMED = 8;

    private final Redaction redaction;
    private final String command;
    private final StringBuilder printed = new StringBuilder();
    private final Map<String, Set<String>> hostsByFact = new TreeMap<>();
    private final Map<String, Set<String>> hostsByVariable = new TreeMap<>();
    private final Set<String> counters = new LinkedHashSet<>();
    private final Map<String, List<String>> logs = new LinkedHashMap<>();

    BugReport(Invocation invocation, Map<String, String> environment) {
        redaction = new Redaction(invocation, environment);
        List<String> options = new ArrayList<>();
        new TreeMap<>(invocation.given())
                .forEach((name, texts) ->
                        texts.forEach(text -> options.add("--" + name + "=" + redaction.option(name, text))));
        command = String.join("\n", options);
    }

    /** The same call, with what it prints kept here too. */
    Invocation listeningTo(Invocation invocation) {
        Writer both = new Writer() {
            @Override
            public void write(char[] text, int from, int length) {
                printed.append(text, from, length);
                invocation.out().write(text, from, length);
                flush();
            }

            @Override
            public void flush() {
                invocation.out().flush();
            }

            @Override
            public void close() {}
        };
        return new Invocation(
                invocation.arguments(),
                invocation.given(),
                invocation.operands(),
                new PrintWriter(both),
                invocation.err());
    }

    void ranks(List<RankRecord> ranks) {
        for (RankRecord rank : ranks) {
            rank.facts().forEach((name, value) -> add(hostsByFact, name + " = " + value, rank.host()));
            rank.environment()
                    .forEach((name, value) ->
                            add(hostsByVariable, name + "=" + redaction.variable(name, value), rank.host()));
        }
    }

    void counters(String host, Map<String, Port> ports) {
        ports.forEach((name, port) -> port.errors()
                .forEach((counter, count) -> counters.add(host + " " + name + " " + counter + " " + count)));
    }

    /** What the ranks of a transport printed. */
    void log(String title, List<String> lines) {
        if (!lines.isEmpty()) {
            logs.computeIfAbsent(title, unused -> new ArrayList<>()).addAll(lines);
        }
    }

    String text() {
        StringBuilder text = new StringBuilder("Linkgauge " + Installation.build() + ", doctor\n")
                .append(section("Options", command))
                .append(section("What it printed", printed.toString().strip()))
                .append(section("Hosts and libraries", byHost(hostsByFact)))
                .append(section("Variables of the ranks", byHost(hostsByVariable)))
                .append(section(
                        "Error counters of the ports, since they were last reset", String.join("\n", counters)));
        logs.forEach((title, lines) ->
                text.append(section("What the ranks of " + title + " printed", String.join("\n", lines))));
        return redaction.clean(text.toString());
    }

    private static void add(Map<String, Set<String>> hosts, String line, String host) {
        hosts.computeIfAbsent(line, unused -> new LinkedHashSet<>()).add(host);
    }

    private static String byHost(Map<String, Set<String>> hosts) {
        return hosts.entrySet().stream()
                .map(line -> "[" + Names.some(line.getValue(), MOST_NAMED) + "] " + line.getKey())
                .collect(Collectors.joining("\n"));
    }

    private static String section(String title, String body) {
        return "\n== " + title + "\n" + (body.isEmpty() ? "None." : body) + "\n";
    }
}
