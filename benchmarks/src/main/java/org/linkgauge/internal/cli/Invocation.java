package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.registry.Formats;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.platform.host.Proc;

/**
 * One call of a command. Its settings come from flags, then from the profile, then from their fallbacks, and all have
 * been checked.
 *
 * @param arguments the whole command line
 * @param given the texts that flags or the profile gave, by the setting's name
 * @param operands the arguments that are not options
 * @param out for tables
 * @param err for progress and messages
 */
record Invocation(
        List<String> arguments,
        Map<String, List<String>> given,
        List<String> operands,
        PrintWriter out,
        PrintWriter err) {
    boolean has(Setting<?> setting) {
        return given.containsKey(setting.name());
    }

    /** Whether it was given as a flag, and not by a profile. */
    boolean typed(Setting<?> setting) {
        return arguments.stream().anyMatch(word -> word.matches("--" + setting.name() + "(=.*)?"));
    }

    <T> Optional<T> find(Setting<T> setting) {
        return texts(setting).map(texts -> setting.parse(texts, "--" + setting.name()));
    }

    /** The value of a setting that has a fallback. */
    <T> T get(Setting<T> setting) {
        return find(setting).orElseThrow();
    }

    <T> List<T> all(Setting<List<T>> setting) {
        return find(setting).orElse(List.of());
    }

    /** The same call with one setting changed. */
    Invocation with(Setting<?> setting, String text) {
        Map<String, List<String>> changed = new HashMap<>(given);
        changed.put(setting.name(), List.of(text));
        return new Invocation(arguments, changed, operands, out, err);
    }

    Invocation without(Setting<?> setting) {
        Map<String, List<String>> changed = new HashMap<>(given);
        changed.remove(setting.name());
        return new Invocation(arguments, changed, operands, out, err);
    }

    /** Where a command that measures prints its tables: nowhere, if standard output is for JSON. */
    PrintWriter tables() {
        return get(Conclusion.FORMAT).equals("json") ? new PrintWriter(Writer.nullWriter()) : out;
    }

    /** The settings in force, as text, for the record. */
    Map<String, String> inForce(List<Setting<?>> settings) {
        Map<String, String> values = new TreeMap<>();
        settings.forEach(setting ->
                texts(setting).ifPresent(texts -> values.put(setting.name(), String.join(",", texts))));
        return values;
    }

    /** The operands of a command that reads results, of which it needs one. */
    List<String> results() {
        if (operands.isEmpty()) {
            throw new UsageException(arguments.get(0) + " needs a result: " + Formats.inputs());
        }
        return operands;
    }

    /** Makes and locks the folder that {@code --out} names, or a new one. */
    ResultFolder newFolder() {
        return ResultFolder.create(find(SweepSettings.OUT).orElse(null));
    }

    /** What a result records of this call. {@code plan} has the settings in force. */
    Recording.Heading heading(Map<String, String> plan) {
        return new Recording.Heading(
                arguments.get(0), arguments, find(SweepSettings.LABEL).orElse(""), plan);
    }

    ProgressBar progressBar(long steps) {
        return new ProgressBar(err, isTerminal(2), steps);
    }

    static boolean isTerminal(int descriptor) {
        return Proc.link("/proc/self/fd/" + descriptor).orElse("").matches("/dev/(pts|tty).*")
                && !"dumb".equals(System.getenv("TERM"));
    }

    private Optional<List<String>> texts(Setting<?> setting) {
        return Optional.ofNullable(given.get(setting.name()))
                .or(() -> Optional.ofNullable(setting.fallback()).map(List::of));
    }
}
