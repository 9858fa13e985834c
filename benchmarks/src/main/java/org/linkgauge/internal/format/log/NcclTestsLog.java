package org.linkgauge.internal.format.log;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;

/** The tables of nccl-tests, from the layout of 2017 on. */
public final class NcclTestsLog extends TextLog {
    private static final Pattern HEADING = Pattern.compile("^# ?(size count|bytes n) type .*algbw busbw");
    public static final Importer IMPORTER =
            importer(HEADING, file -> new NcclTestsLog(file.path().getFileName()));

    private static final Pattern PROGRAM = Pattern.compile(
            "(all_?reduce|all_?gather|reduce_?scatter|alltoallv?|broadcast|sendrecv|hypercube|gather|scatter|reduce)");
    private static final Pattern NAMED = Pattern.compile(PROGRAM.pattern() + "_perf");
    private static final Pattern SETTINGS =
            Pattern.compile("nthread \\d.*warmup iters: \\d+ iters: (\\d{1,6})(?: agg iters: (\\d{1,3}))?");
    private static final Pattern RANK = Pattern.compile("# rank (\\d{1,6}) (group 0 )?(pid|on) .*");

    private final String fileSays;
    private String logSays = "";
    private boolean logIsSure;
    private int ranks;
    private int window = 20;
    private List<String> columns = List.of();
    private final List<LogLine> rows = new ArrayList<>();

    private NcclTestsLog(@Nullable Path file) {
        super("nccl-tests");
        fileSays = PROGRAM.matcher(String.valueOf(file).toLowerCase(Locale.ROOT).replace('-', '_'))
                .results()
                .map(MatchResult::group)
                .findFirst()
                .orElse("");
    }

    @Override
    protected void take(LogLine line) {
        String text = line.text();
        Matcher named = NAMED.matcher(text);
        Matcher settings = SETTINGS.matcher(text);
        Matcher rank = RANK.matcher(text);
        if (text.matches("(# )?out of bounds values.*")) {
            finish(text.endsWith("failed"));
        } else if (named.find() && !text.contains("concluded")) {
            end();
            logSays = named.group(1);
            logIsSure = text.contains("collective test starting");
        } else if (settings.find()) {
            end();
            ranks = 0;
            window = Math.max(
                    1,
                    Integer.parseInt(settings.group(1))
                            * Integer.parseInt(Objects.requireNonNullElse(settings.group(2), "1")));
        } else if (rank.matches()) {
            ranks++;
        } else if (text.matches(".*nccl version \\d.*")) {
            fact("nccl library", "NCCL " + text.replaceFirst(".*nccl version ([\\d.]*\\d).*", "$1"));
        } else if (HEADING.matcher(text).find()) {
            end();
            columns =
                    List.of(text.substring(1).strip().replace(" timestamp", "").split(" ", -1));
        } else if (!columns.isEmpty() && text.matches("\\d+ \\d+ [a-z]\\w*( .*)?")) {
            if (line.unended()) {
                requireWhole(line, columns.size(), null);
            }
            rows.add(line);
        }
    }

    @Override
    protected void end() {
        finish(false);
    }

    /** Older versions print each row's deviation, and only the footer says whether any was too large. */
    private void finish(boolean outOfBounds) {
        List<List<String>> whole = rows.stream()
                .map(this::filled)
                .filter(cells -> cells.size() >= columns.size()
                        && new LogLine(
                                        String.join(" ", cells.subList(columns.indexOf("algbw") - 1, columns.size())),
                                        0,
                                        false)
                                .allFigures())
                .toList();
        if (whole.size() < rows.size() || (!whole.isEmpty() && !columns.contains("time"))) {
            note("rows that other text broke into, or that give the CPU's time, are left out");
        }
        Set<PointKey> keys = new HashSet<>();
        for (List<String> cells : columns.contains("time") ? whole : List.<List<String>>of()) {
            // Sizes that are too small for the ranks are rounded to 0, or to the same size.
            PointKey key = key(cells, test(whole.get(whole.size() - 1)));
            if (key.sizeBytes() > 0 && keys.add(key)) {
                takeHalf(key, cells, columns.indexOf("time"), outOfBounds);
                if (columns.lastIndexOf("time") > columns.indexOf("time")) {
                    takeHalf(key.doneInPlace(true), cells, columns.lastIndexOf("time"), outOfBounds);
                }
            }
        }
        logSays = rows.isEmpty() ? logSays : "";
        rows.clear();
        columns = List.of();
    }

    /** Some versions leave the reduction and the root blank where there is none. */
    private List<String> filled(LogLine row) {
        List<String> cells = new ArrayList<>(row.cells());
        for (String blank : List.of("redop", "root")) {
            int at = columns.indexOf(blank);
            if (at > 0
                    && at < cells.size()
                    && cells.size() < columns.size()
                    && !cells.get(at).matches(blank.equals("root") ? "-1|\\d{1,4}" : "[a-z]+")) {
                cells.add(at, blank.equals("root") ? "-1" : "none");
            }
        }
        return cells;
    }

    private void takeHalf(PointKey key, List<String> cells, int time, boolean outOfBounds) {
        Printed meanNs = Printed.of(cells.get(time)).times(firstLayout() ? 1e6 : 1e3);
        add(
                key,
                meanNs,
                Figures.imported(
                        meanNs.value(), null, null, 1000.0 * wholeBytes(cells, key.pattern()) / meanNs.value()),
                List.of());
        String check = time + 3 < columns.size() ? columns.get(time + 3) : "";
        if (check.equals("#wrong") ? Printed.of(cells.get(time + 3)).value() > 0 : outOfBounds) {
            lack(key, Point.Status.FAILED, "nccl-tests found wrong values");
        }
    }

    private boolean firstLayout() {
        return columns.get(0).equals("bytes");
    }

    /** The larger buffer. The first layout printed one rank's part for these two. */
    private long wholeBytes(List<String> cells, String pattern) {
        return size(cells.get(0))
                * (firstLayout() && pattern.matches("allgather|reducescatter") ? Math.max(1, ranks) : 1);
    }

    private PointKey key(List<String> cells, String test) {
        String pattern = test.equals("alltoall") ? PatternInfo.ALL_TO_ALL_NATIVE.name() : test;
        boolean byPart = pattern.matches("gather|scatter|alltoall-native");
        long size = byPart ? size(cells.get(1)) * elementBytes(cells) : wholeBytes(cells, pattern);
        int count = ranks > 0 ? ranks : parts(cells) > 1 ? (int) parts(cells) : 0;
        if (count == 0) {
            note("it does not say how many ranks took part; compare it only with a run of as many");
        }
        PointKey key = PointKey.plain("nccl", pattern, size, window)
                .withMemory("device", "device", "direct")
                .between(0, count - 1);
        return varied(
                varied(key, "datatype", cells.get(2)),
                "reduction",
                cell(cells, "redop|op").replace("none", ""),
                "sum");
    }

    /** Only new versions name the test. Otherwise a row's shape tells some apart, and the file's name may tell the rest. */
    private String test(List<String> row) {
        boolean sums = !cell(row, "redop|op").matches("|none");
        boolean rooted = cell(row, "root").matches("\\d+");
        boolean parts = parts(row) > 1;
        boolean uncheckedInPlace = !row.get(columns.indexOf("busbw") + 1).equals("n/a")
                && row.get(Math.min(row.size() - 1, columns.lastIndexOf("busbw") + 1))
                        .equals("n/a");
        List<String> possible = firstLayout()
                ? (rooted
                        ? List.of(sums ? "reduce" : "broadcast")
                        : sums ? List.of("allreduce", "reducescatter") : List.of("allgather"))
                : rooted
                        ? (sums ? List.of("reduce") : parts ? List.of("gather", "scatter") : List.of("broadcast"))
                        : sums
                                ? List.of(parts ? "reducescatter" : uncheckedInPlace ? "sendrecv" : "allreduce")
                                : !parts
                                        ? List.of("sendrecv")
                                        : uncheckedInPlace ? List.of("alltoall") : List.of("allgather", "alltoall");
        if (logIsSure && !logSays.isEmpty()) {
            return logSays.replace("_", "");
        }
        for (String named : List.of(logSays.replace("_", ""), fileSays.replace("_", ""))) {
            if (possible.contains(named) || (named.equals("sendrecv") && !parts && !rooted)) {
                return named;
            }
        }
        if (possible.size() > 1) {
            note("it does not say whether it is of " + String.join(" or of ", possible)
                    + "; put that into the file's name");
        }
        return String.join("-or-", possible);
    }

    /** Of some collectives, the count is that of one rank's part. */
    private static long parts(List<String> row) {
        return size(row.get(0)) / Math.max(1, size(row.get(1)) * elementBytes(row));
    }

    private static int elementBytes(List<String> row) {
        String type = row.get(2);
        return type.matches(".*64|double")
                ? 8
                : type.matches(".*16|half") ? 2 : type.matches(".*int8|char|f8.*|fp8.*") ? 1 : 4;
    }

    private String cell(List<String> row, String name) {
        return IntStream.range(0, columns.size())
                .filter(at -> columns.get(at).matches(name))
                .mapToObj(row::get)
                .findFirst()
                .orElse("");
    }
}
