package org.linkgauge.internal.format.osu;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Source;

/** The tables of one log of OSU benchmarks, taken in line by line. */
final class OsuLog {
    private static final Pattern TITLE = Pattern.compile(
            "#\\s*osu\\s+(?:((?:mpi|nccl|rccl|xccl|openshmem|upc)\\S*)\\s+)?(.{1,80}?)\\s+test(?:\\s+(v[^\\s\"]+))?$");

    private static final Pattern SETTING = Pattern.compile("#\\s*(synchronization|window creation): (.+)");
    private static final String COLOUR = "\\e\\[[\\d;]*m";
    /** What {@code srun --label} and {@code mpirun --tag-output} or {@code -prepend-rank} put before each line. */
    private static final String RANK_PREFIX = "^\\s*(\\d+:|\\[[\\d,]+](<stdout>:)?)";

    private static final String CELL = "[-+]?\\d[\\d.,]*(e[-+]?\\d+)?|-?nan|-?inf|pass|fail";

    private final Map<PointKey, List<Fork>> points = new LinkedHashMap<>();
    private final Map<PointKey, Double> roundings = new HashMap<>();
    private final Set<PointKey> corrupt = new HashSet<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final Map<String, String> environment = new TreeMap<>();
    private @Nullable OsuTable table;
    private final Set<PointKey> keysOfTable = new HashSet<>();
    private int lastDecimals;

    private OsuLog() {}

    static boolean isTitle(String line) {
        return line.contains("#") && TITLE.matcher(clean(line)).find();
    }

    static Source read(String name, String text) {
        OsuLog reader = new OsuLog();
        List<String> lines = text.lines().toList();
        for (int index = 0; index < lines.size(); index++) {
            boolean unended = index == lines.size() - 1 && !text.endsWith("\n") && !text.endsWith("\r");
            try {
                reader.take(clean(lines.get(index)), unended);
            } catch (UsageException e) {
                throw new UsageException("line " + (index + 1) + " " + e.getMessage(), e);
            }
        }
        reader.endTable();
        return reader.source(name);
    }

    private static String clean(String line) {
        return line.replaceAll(COLOUR, "")
                .replaceFirst(RANK_PREFIX, "")
                .replaceAll("\\h+", " ")
                .strip()
                .toLowerCase(Locale.ROOT);
    }

    private void take(String line, boolean unended) {
        Matcher title = TITLE.matcher(line);
        Matcher setting = SETTING.matcher(line);
        if (title.find()) {
            endTable();
            table = new OsuTable(Objects.requireNonNullElse(title.group(1), ""), title.group(2));
            environment.put("tool", ("OSU " + Objects.requireNonNullElse(title.group(3), "")).strip());
        } else if (setting.matches()) {
            environment.put(setting.group(1), setting.group(2));
        } else if (table != null && line.startsWith("#")) {
            table.describe(line.substring(1).strip());
        } else if (table != null && table.hasFigures()) {
            List<String> cells = List.of(line.split(" ", -1));
            if (cells.stream().allMatch(cell -> cell.matches(CELL))) {
                takeRow(table, cells, unended);
            } else if (line.matches("\\d+[ ;,|]+\\d+[.,]\\d.*")) {
                throw new UsageException("starts as a row, but is not numbers with spaces between: '" + line + "'");
            } else if (line.matches(".*\\D\\d+( \\d+\\.\\d\\d)+")) {
                notes.add("a line that ends like a row is left out, as other text stands before it: '" + line + "'");
            }
        }
    }

    private void takeRow(OsuTable heading, List<String> cells, boolean unended) {
        if (cells.size() != heading.columns().size()) {
            // A bare number among the tables of a job's log is the script's, such as a time stamp.
            if (cells.size() == 1 && !unended && cells.get(0).matches("\\d+(\\.\\d+)?")) {
                return;
            }
            throw new UsageException("has " + cells.size() + " of "
                    + heading.columns().size() + " columns; the file is truncated or edited");
        }
        int sizeColumn = heading.column("size.*");
        String size = sizeColumn < 0 ? "0" : cells.get(sizeColumn);
        if (!size.matches("\\d{1,15}")) {
            throw new UsageException("has the size '" + size + "', which is not a plain number of bytes");
        }
        boolean timed = heading.latencyColumn() >= 0;
        String printed = cells.get(timed ? heading.latencyColumn() : heading.bandwidthColumn());
        int decimals = printed.replaceFirst("^[^.,]*[.,]?", "").length();
        if (unended && !keysOfTable.isEmpty() && decimals < lastDecimals) {
            throw new UsageException("breaks off in the number '" + printed + "'; the file is truncated");
        }

        lastDecimals = decimals;
        PointKey key = heading.key(Long.parseLong(size));
        if (!keysOfTable.add(key)) {
            throw new UsageException("repeats the size " + size + " under one title; give each table its title line");
        }
        List<Fork> forks = points.computeIfAbsent(key, unused -> new ArrayList<>());
        if (cells.contains("fail")) {
            corrupt.add(key);
        }
        if (heading.column("validation") >= 0) {
            environment.put("validation", "on");
        }
        double value = number(printed);
        if (value > 0) {
            roundings.merge(key, 0.5 * Math.pow(10, -decimals) / value, Math::max);
            forks.add(Fork.imported(
                    forks.size() + 1, figures(heading, key, cells, value), heading.disturbances(key.sizeBytes())));
        }
    }

    /** The tail columns of a bandwidth test are its fast end, and are left alone. */
    private static Figures figures(OsuTable heading, PointKey key, List<String> cells, double value) {
        // Latency times bandwidth is a constant of the size, so one formula gives either from the other.
        Optional<Scale> scale = key.info().pairScale();
        if (heading.latencyColumn() < 0) {
            Double meanNs = scale.map(it -> it.bandwidthMbS(key.sizeBytes(), value))
                    .filter(ns -> ns > 0)
                    .orElse(null);
            return Figures.imported(meanNs, null, null, value);
        }
        return Figures.imported(
                1000 * value,
                tailNs(heading, cells, 50),
                tailNs(heading, cells, 99),
                scale.map(it -> it.bandwidthMbS(key.sizeBytes(), 1000 * value)).orElse(null));
    }

    private static @Nullable Double tailNs(OsuTable heading, List<String> cells, int percentile) {
        int column = heading.column("p" + percentile + "taillat\\(us\\)");
        double micros = column < 0 ? 0 : number(cells.get(column));
        return micros > 0 ? 1000 * micros : null;
    }

    /** The Java port prints a decimal comma in some locales. Not-a-number and infinity count as no figure. */
    private static double number(String cell) {
        if (cell.matches("-?(nan|inf)")) {
            return 0;
        }
        if (!cell.matches("\\d{1,15}(\\.\\d+|,\\d{1,2}|,\\d{4,})?")) {
            throw new UsageException("has '" + cell + "' where a plain number should be, such as 1234.56");
        }
        return Double.parseDouble(cell.replace(',', '.'));
    }

    private void endTable() {
        if (table != null && keysOfTable.isEmpty()) {
            notes.add("its table '" + table + "' has no rows of one figure per size");
        } else if (table != null && !table.memoryKnown()) {
            notes.add("it does not say whether its buffers were on the host or the device");
        }
        if (table != null && table.ofAllRanks()) {
            notes.add(
                    "it does not say how many ranks took part in a collective; compare it only with a run of as many");
        }
        keysOfTable.clear();
    }

    private Source source(String name) {
        if (points.isEmpty()) {
            throw new UsageException(
                    "it has the title of an OSU benchmark, but no rows of one figure per size; did the run crash?");
        }
        List<Point> read = new ArrayList<>();
        points.forEach((key, forks) -> {
            if (corrupt.contains(key)) {
                read.add(Point.without(key, Point.Status.FAILED, "OSU's validation failed"));
            } else if (forks.isEmpty()) {
                read.add(Point.without(key, Point.Status.SKIPPED, "OSU printed no figure above zero"));
            } else {
                read.add(Point.imported(key, forks));
            }
            if (forks.size() > 1) {
                notes.add("its repeated tables count as forks; split the file if they are of different links");
            }
        });
        return Source.imported(name, read, new Source.Origin("osu", environment, List.copyOf(notes), roundings));
    }
}
