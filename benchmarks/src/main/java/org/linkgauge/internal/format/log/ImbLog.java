package org.linkgauge.internal.format.log;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;

/** The tables of the Intel MPI Benchmarks. */
public final class ImbLog extends TextLog {
    private static final Pattern HEADING = Pattern.compile("^#(bytes #repetitions|repetitions t_|group #bytes)");
    public static final Importer IMPORTER = importer(HEADING, file -> new ImbLog());

    private static final Pattern VERSION =
            Pattern.compile("# intel ?\\(r\\) mpi bench\\w+ (?:suite )?v?((\\d{1,4})(?:\\.(\\d{1,3}))?[^,]*).*");
    private static final Pattern NAME = Pattern.compile("# benchmarking (multi-)?(\\w+)");
    private static final Pattern RANKS =
            Pattern.compile("# (?:#processes = |\\( (\\d{1,6}) groups of )(\\d{1,7})\\b.*");
    private static final Pattern WINDOW = Pattern.compile("#.* -window_size[ =](\\d{1,6}).*");
    private static final Map<String, String> OURS = Map.of(
            "uniband",
            "unidirectional",
            "biband",
            "bidirectional",
            "bcast",
            "broadcast",
            "alltoall",
            "alltoall-native",
            "reduce_scatter",
            "reducescatter");

    private String test = "";
    private String mode = "";
    private String memory = "host";
    private int ranks;
    private int groups;
    private int window = 256;
    private List<String> columns = List.of();
    private @Nullable LogLine lastRow;

    private ImbLog() {
        super("IMB");
    }

    @Override
    protected void take(LogLine line) {
        String text = line.text();
        Matcher version = VERSION.matcher(text);
        Matcher name = NAME.matcher(text);
        Matcher count = RANKS.matcher(text);
        Matcher windowed = WINDOW.matcher(text);
        if (version.matches()) {
            fact("tool", "IMB " + version.group(1));
            // The window grew with 2021.2.
            window = 10 * Integer.parseInt(version.group(2))
                                    + Math.min(9, Integer.parseInt(Objects.requireNonNullElse(version.group(3), "0")))
                            < 20212
                    ? 64
                    : 256;
            memory = text.contains("gpu") ? "unknown" : "host";
        } else if (name.matches()) {
            test = name.group(2);
            mode = "";
            ranks = 0;
            groups = 1;
            columns = List.of();
        } else if (count.matches()) {
            groups = count.group(1) == null ? groups : Integer.parseInt(count.group(1));
            ranks = Integer.parseInt(count.group(2));
        } else if (windowed.matches()) {
            window = Integer.parseInt(windowed.group(1));
        } else if (text.startsWith("# mode: ")) {
            mode = text.substring("# mode: ".length());
        } else if (HEADING.matcher(text).find()) {
            boolean readable = !test.isEmpty() && !text.startsWith("#group");
            columns = readable ? line.cells() : List.of();
            lastRow = null;
            if (!readable) {
                note("a table without its '# Benchmarking' line, or with a row for each group, is left out");
            }
        } else if (text.startsWith("#")) {
            columns = List.of();
        } else if (!columns.isEmpty() && text.matches("\\d{1,15} (time-out|out-of-mem|int-overflow).*")) {
            lack(
                    key(size(line.cells().get(0))),
                    Point.Status.SKIPPED,
                    "IMB says " + line.cells().get(1).replaceAll("[.;]", ""));
        } else if (!columns.isEmpty()
                && line.allFigures()
                && (line.cells().size() >= columns.size() || line.unended())) {
            requireWhole(line, columns.size(), lastRow);
            lastRow = line;
            takeRow(line.cells());
        }
    }

    /** Old versions count a megabyte as 2^20 bytes, so bandwidth is taken from the time or the message rate. */
    private void takeRow(List<String> cells) {
        Function<String, Printed> figure =
                name -> columns.contains(name) ? Printed.of(cells.get(columns.indexOf(name))) : new Printed(0, 0);
        PointKey key = key(columns.contains("#bytes") ? size(cells.get(0)) : 0);
        if (columns.contains("msg/sec")) {
            Printed rate = figure.apply("msg/sec");
            // The rate is that of one group.
            double streams = (test.equals("biband") ? 2.0 : 1.0) * key.pairs() / Math.max(1, groups);
            addTime(
                    key,
                    new Printed(rate.value() > 0 ? 1e9 * streams / rate.value() : 0, rate.rounding()),
                    UnaryOperator.identity(),
                    List.of());
        } else {
            String time = Stream.of("t_pure[usec]", "t_avg[usec]")
                    .filter(columns::contains)
                    .findFirst()
                    .orElse("t[usec]");
            addTime(
                    key,
                    figure.apply(time).times(1000),
                    figures -> figures.withRanks(
                            figure.apply("t_min[usec]").times(1000).ifAny(),
                            figure.apply("t_max[usec]").times(1000).ifAny()),
                    List.of());
        }
        if (figure.apply("defects").value() > 0) {
            lack(key, Point.Status.FAILED, "IMB found defects in the data");
        }
    }

    private PointKey key(long bytes) {
        PatternInfo info = PatternInfo.of(OURS.getOrDefault(test, test));
        boolean ofPairs = info.pairScale().isPresent();
        boolean ours = ofPairs || groups == 1;
        long size = bytes * (ours && info.traffic() == PatternInfo.Traffic.GATHERING ? Math.max(1, ranks) : 1);
        PointKey key = PointKey.plain(
                        "mpi", ours ? info.name() : test + "-" + groups + "-groups", size, info.streams() ? window : 1)
                .withMemory(memory, memory, "direct");
        return varied(
                ofPairs
                        ? key.onPairs(Math.max(1, info.streams() ? groups * (ranks / 2) : groups))
                        : key.between(0, ranks - 1),
                "mode",
                mode);
    }
}
