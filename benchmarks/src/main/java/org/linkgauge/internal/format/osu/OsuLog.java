package org.linkgauge.internal.format.osu;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.format.log.TextLog;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;

/** The tables of the OSU benchmarks, in C, Java and Python. */
public final class OsuLog extends TextLog {
    private static final Pattern TITLE = Pattern.compile(
            "#\\s*(?:osu|omb-py|omb python)\\s+(?:(?:open )?((?:mpi|nccl|rccl|xccl|openshmem|upc)\\S*)\\s+)?(.{1,80}?)\\s+test(?:\\s+(v[^\\s\"]+))?$");
    private static final Pattern SETTING = Pattern.compile("#\\s*(synchronization|window creation): (.+)");
    public static final Importer IMPORTER = importer(TITLE, file -> new OsuLog());

    private @Nullable OsuTable table;
    private final Set<PointKey> keysOfTable = new HashSet<>();
    private @Nullable LogLine lastRow;
    private boolean interrupted;

    private OsuLog() {
        super("OSU");
    }

    @Override
    protected void take(LogLine line) {
        String text = line.text();
        Matcher title = TITLE.matcher(text);
        Matcher setting = SETTING.matcher(text);
        if (title.find()) {
            end();
            table = new OsuTable(Objects.requireNonNullElse(title.group(1), ""), title.group(2));
            fact("tool", ("OSU " + Objects.requireNonNullElse(title.group(3), "")).strip());
        } else if (setting.matches()) {
            fact(setting.group(1), setting.group(2));
        } else if (table != null && (text.startsWith("#") || text.startsWith("overall(us)"))) {
            table.describe(text.replaceFirst("^# ?", ""));
            lastRow = text.matches("# ?(size|datatype).*") ? null : lastRow;
            interrupted = true;
        } else if (table != null && table.hasFigures() && !text.isEmpty()) {
            boolean row = line.allFigures() && belongs(table, line);
            if (row) {
                takeRow(table, line);
            } else if (text.matches("\\d+[ ;,|]+\\d+[.,]\\d.*") && !line.allFigures() && follows(line)) {
                throw new UsageException("starts as a row, but is not numbers with spaces between: '" + text + "'");
            } else if (text.matches("(.*\\D)?\\d+( \\d+\\.\\d\\d)+")) {
                note("a line that ends like a row is left out, as other text stands before it: '" + text + "'");
            }
            interrupted = !row;
        }
    }

    /**
     * A table has no end mark, and a job's script may print numbers of its own. OSU's figures have decimals, and after other
     * text a row must also go on where the table stopped, in its layout.
     */
    private boolean belongs(OsuTable heading, LogLine line) {
        LogLine last = lastRow;
        boolean sized = heading.column("size.*") >= 0;
        if (line.unended()
                && (follows(line)
                        || (!interrupted
                                && line.text().matches("\\d{1,15}( .*)?")
                                && Long.bitCount(size(line.cells().get(0))) == 1))) {
            return true;
        }
        if (!line.text().matches(".*([.,]\\d|nan|inf).*")
                || (sized && line.cells().size() == 1)) {
            return false;
        }
        return last == null
                || (sized
                        && (!interrupted
                                || (line.cells().size() == last.cells().size()
                                        && (line.width() == last.width()
                                                || (follows(line)
                                                        && last.width()
                                                                == last.text().length())))));
    }

    /** Whether a line begins with the size that comes next. */
    private boolean follows(LogLine line) {
        LogLine last = lastRow;
        return last == null
                || (last.cells().size() > 1
                        && line.text().matches(Math.max(1, 2 * size(last.cells().get(0))) + "(\\D.*)?"));
    }

    private void takeRow(OsuTable heading, LogLine line) {
        List<String> cells = line.cells();
        requireWhole(line, heading.columns().size(), lastRow);
        if (cells.size() > heading.columns().size()) {
            throw new UsageException("has more columns than its heading names");
        }
        lastRow = line;
        long size = heading.column("size.*") < 0 ? 0 : size(cells.get(0));
        PointKey key = varied(heading.key(size), "datatype", heading.datatype());
        if (!keysOfTable.add(key)) {
            throw new UsageException("repeats the size " + size + " under one title; give each table its title line");
        }
        Function<String, Printed> figure =
                name -> heading.column(name) < 0 ? new Printed(0, 0) : Printed.of(cells.get(heading.column(name)));
        Function<String, @Nullable Double> nanos =
                name -> figure.apply(name).times(1000).ifAny();
        if (heading.column(OsuTable.TIME) >= 0) {
            addTime(
                    key,
                    figure.apply(OsuTable.TIME).times(1000),
                    figures -> figures.withPercentiles(
                                    nanos.apply("p50taillat\\(us\\)"), nanos.apply("p99taillat\\(us\\)"))
                            .withRanks(
                                    nanos.apply("(min\\.?(latency|comm\\.)|latmin).us."),
                                    nanos.apply("(max\\.?(latency|comm\\.)|latmax).us.")),
                    heading.disturbances(size));
        } else {
            // The tail columns of a bandwidth test are its fast end, and are left alone.
            addBandwidth(
                    key,
                    heading.column(OsuTable.BANDWIDTH) >= 0
                            ? figure.apply(OsuTable.BANDWIDTH)
                            : figure.apply(OsuTable.RATE).times(size / 1e6),
                    heading.disturbances(size));
        }
        if (heading.column("validation") >= 0) {
            fact("validation", "on");
        }
        if (cells.contains("fail")) {
            lack(key, Point.Status.FAILED, "OSU's validation failed");
        }
        if (key.ranks() == 0) {
            note("it does not say how many ranks took part; compare it only with a run of as many");
        }
    }

    @Override
    protected void end() {
        if (table != null && keysOfTable.isEmpty()) {
            note("its table '" + table + "' has no rows of one figure per size");
        } else if (table != null && !table.memoryKnown()) {
            note("it does not say whether its buffers were on the host or the device");
        }
        keysOfTable.clear();
        lastRow = null;
    }
}
