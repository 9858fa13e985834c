package org.linkgauge.internal.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Turns a user's command line for plain JMH into the one that JMH gets. */
final class JmhArguments {
    private static final String PROFILER = "org.linkgauge.benchmark.LinkProfiler";

    private JmhArguments() {}

    /**
     * Adds our profiler, and gathers parameters such as {@code -p interface=a,b} into the values of {@code options}. JMH
     * ignores a parameter that no benchmark has, so {@code warn} hears of each.
     */
    static List<String> complete(List<String> typed, Consumer<String> warn) {
        Set<String> declared = new TreeSet<>();
        BenchmarkList.defaultList()
                .getAll(OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT), List.of())
                .forEach(benchmark ->
                        declared.addAll(benchmark.getParams().orElse(Map.of()).keySet()));
        List<String> ofRun = ForkSettings.OPTIONS.stream().map(Setting::name).toList();
        List<String> words = new ArrayList<>(
                typed.stream().anyMatch(word -> word.contains(PROFILER)) ? List.of() : List.of("-prof", PROFILER));
        List<String> options = List.of("");
        for (int at = 0; at < typed.size(); at++) {
            String word = typed.get(at);
            String param = word.matches("--?p") && at + 1 < typed.size()
                    ? typed.get(++at)
                    : word.matches("--?p=.*") ? word.split("=", 2)[1] : null;
            if (param == null) {
                words.add(word);
                continue;
            }
            String[] parts = param.split("=", 2);
            if (parts.length == 2 && (parts[0].equals("options") || ofRun.contains(parts[0]))) {
                String name = parts[0].equals("options") ? "" : parts[0] + ":";
                // The value of a variable, as UCX_TLS=rc,sm, is one.
                List<String> values = List.of(
                        parts[0].equals("env")
                                ? new String[] {parts[1].replace(",", ForkSettings.COMMA)}
                                : parts[1].split(",", -1));
                options = options.stream()
                        .flatMap(before ->
                                values.stream().map(value -> (before.isEmpty() ? "" : before + ";") + name + value))
                        .toList();
                continue;
            }
            if (!declared.contains(parts[0])) {
                warn.accept(unknown(
                        parts[0],
                        Stream.concat(declared.stream(), ofRun.stream()).toList()));
            }
            words.addAll(List.of("-p", param));
        }
        if (!options.equals(List.of(""))) {
            words.addAll(List.of("-p", "options=" + String.join(",", options)));
        }
        return words;
    }

    private static String unknown(String name, List<String> valid) {
        boolean ofHost = name.toLowerCase(Locale.ROOT).matches("(host|node|server|remote|target).*");
        return "JMH ignores the "
                + (ofHost
                        ? Names.unknown(
                                "parameter", name, List.of(), "did you mean 'peer', which names the other host?")
                        : Names.unknown("parameter", name, valid, "-lp lists those of each benchmark"));
    }
}
