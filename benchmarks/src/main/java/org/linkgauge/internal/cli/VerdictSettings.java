package org.linkgauge.internal.cli;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.analysis.compare.Comparison;
import org.linkgauge.internal.analysis.compare.Rules;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.junit.JunitXml;
import org.linkgauge.internal.format.text.ComparisonSections;
import org.linkgauge.internal.format.text.ProfilerSections;
import org.linkgauge.internal.format.text.Section;
import org.linkgauge.internal.result.Source;

/** The options of the commands that compare. */
final class VerdictSettings {
    static final Setting<Double> THRESHOLD = Setting.of(
                    "threshold", "PERCENT", "The least change that matters.", text -> percent(text, 0.1))
            .orElse("5%");
    static final Setting<Double> DRIFT = Setting.of(
            "drift",
            "PERCENT",
            "The standard deviation between runs made at different times. Default: estimated.",
            text -> percent(text, 0));
    static final Setting<Boolean> AS_MEASURED =
            Setting.toggle("as-measured", "Do not correct for the CPU speed that each fork records.");
    static final Setting<Boolean> STRICT = Setting.toggle("strict", "Also fail on an inconclusive or missing point.");
    static final Setting<Format> FORMAT = Setting.of(
                    "format",
                    "NAME",
                    "table, markdown, json or junit.",
                    name -> Names.choose("format", name, List.of(Format.values()), Names::of))
            .orElse("table");

    enum Format {
        TABLE,
        MARKDOWN,
        JSON,
        JUNIT
    }

    private VerdictSettings() {}

    static Rules rules(Invocation invocation) {
        return new Rules(invocation.get(THRESHOLD), invocation.find(DRIFT).orElse(null), invocation.get(AS_MEASURED));
    }

    static String render(Invocation invocation, List<Source> sources, Comparison comparison) {
        return switch (invocation.get(FORMAT)) {
            case TABLE -> joined(sources, comparison, Section::text);
            case MARKDOWN -> joined(sources, comparison, Section::markdown);
            case JSON -> Json.pretty(comparison);
            case JUNIT -> JunitXml.render(comparison, invocation.get(STRICT));
        };
    }

    static int status(Invocation invocation, Comparison comparison) {
        return comparison.fails(invocation.get(STRICT)) ? ExitStatus.FINDING : ExitStatus.FINE;
    }

    private static String joined(List<Source> sources, Comparison comparison, Function<Section, String> form) {
        return Stream.concat(ProfilerSections.of(sources).stream(), ComparisonSections.of(comparison).stream())
                .map(form)
                .collect(Collectors.joining("\n"));
    }

    /** A bare number below 1 could be a share or a percentage, so it needs its sign. */
    static double percent(String text, double least) {
        String number = text.strip().replaceFirst("\\s*%$", "");
        double value = number.matches("\\d{1,4}(\\.\\d+)?") ? Double.parseDouble(number) : -1;
        if (value < least || value > 1000 || (value > 0 && value < 1 && !text.contains("%"))) {
            throw new UsageException(
                    "'" + text + "' is not a percentage from " + least + "% to 1000%; write it as 5% or 0.5%");
        }
        return value / 100;
    }
}
