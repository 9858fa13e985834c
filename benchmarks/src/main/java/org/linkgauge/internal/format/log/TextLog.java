package org.linkgauge.internal.format.log;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.format.InputFile;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Source;

/** One log of another tool, taken in line by line. A subclass knows the tool's layout, and this class collects its points. */
public abstract class TextLog {
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*m");

    /** What {@code srun --label} and {@code mpirun --tag-output} or {@code -prepend-rank} put before each line. */
    private static final Pattern RANK_PREFIX = Pattern.compile("^\\s*(\\d+:|\\[[\\d,]+](<stdout>:)?)");

    private static final Pattern SPACES = Pattern.compile("\\h+");
    private static final Pattern CELL = Pattern.compile("[-+]?\\d[\\d.,]*(e[-+]?\\d+)?|-?nan|-?inf|pass|fail|n/a");

    private final String tool;
    private final Map<PointKey, List<Fork>> points = new LinkedHashMap<>();
    private final Map<PointKey, Point> lacking = new HashMap<>();
    private final Map<PointKey, Double> roundings = new HashMap<>();
    private final Map<PointKey, String> firstVariants = new HashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final Map<String, Set<String>> facts = new TreeMap<>();

    /**
     * A line in lower case, with single spaces.
     *
     * @param width its length as it was printed
     * @param unended whether the file ends in it, without a line break
     */
    public record LogLine(String text, int width, boolean unended) {
        public List<String> cells() {
            return List.of(text.split(" ", -1));
        }

        public boolean allFigures() {
            return cells().stream().allMatch(cell -> CELL.matcher(cell).matches());
        }
    }

    /** A figure, and the most by which printing can have changed it, as a share. */
    public record Printed(double value, double rounding) {
        /** Some tools print a decimal comma in some locales. What is not finite is 0, which counts as no figure. */
        public static Printed of(String cell) {
            if (cell.matches("-?(nan|inf)|n/a")) {
                return new Printed(0, 0);
            }
            if (!cell.matches("\\d{1,15}(\\.\\d+|,\\d{1,2}|,\\d{4,})?(e[-+]?\\d\\d?)?")) {
                throw new UsageException("has '" + cell + "' where a plain number should be, such as 1234.56");
            }
            BigDecimal number = new BigDecimal(cell.replace(',', '.'));
            return new Printed(
                    number.doubleValue(),
                    number.signum() == 0 ? 0 : number.ulp().doubleValue() / 2 / number.doubleValue());
        }

        public Printed times(double unit) {
            return new Printed(value * unit, rounding);
        }

        /** The more exact of two ways in which a row gives one figure. */
        public Printed or(Printed other) {
            return value > 0 && (other.value == 0 || rounding <= other.rounding) ? this : other;
        }

        public @Nullable Double ifAny() {
            return value > 0 ? value : null;
        }
    }

    protected TextLog(String tool) {
        this.tool = tool;
    }

    /** An importer for the files that have a line in which {@code mark} is found. */
    protected static Importer importer(Pattern mark, Function<InputFile, TextLog> reader) {
        return new Importer() {
            @Override
            public boolean recognizes(InputFile file) {
                return file.text()
                        .lines()
                        .anyMatch(line ->
                                line.contains("#") && mark.matcher(clean(line)).find());
            }

            @Override
            public Source read(InputFile file) {
                return file.reading(() -> reader.apply(file).read(file.name(), file.text()));
            }
        };
    }

    /** Throws a UsageException whose message follows "line 7". */
    protected abstract void take(LogLine line);

    protected void end() {}

    protected final void note(String text) {
        notes.add(text);
    }

    protected final void fact(String name, String value) {
        facts.computeIfAbsent(name, unused -> new LinkedHashSet<>()).add(value);
    }

    /** A sweep keeps its plain key for the first value that a setting has in the file, and any other is a part of the key. */
    protected final PointKey varied(PointKey key, String setting, String value, String ours) {
        if (!value.isEmpty() && !value.equals(ours)) {
            note("its " + setting + " is " + value + ", where Linkgauge's is " + ours);
        }
        return varied(key, setting, value);
    }

    /** The same for a setting that hardly changes a figure, or that Linkgauge does not have. */
    protected final PointKey varied(PointKey key, String setting, String value) {
        if (!value.isEmpty()) {
            fact(setting, value);
        }
        return firstVariants
                        .computeIfAbsent(key.sweep().doing(key.operation() + setting), unused -> value)
                        .equals(value)
                ? key
                : key.doing((key.operation() + " " + value).strip());
    }

    /** Adds a fork whose time per message is printed. */
    protected final void addTime(
            PointKey key, Printed meanNs, UnaryOperator<Figures> more, List<Disturbance> disturbances) {
        Double bandwidth = scaleOf(key)
                .map(scale -> scale.bandwidthMbS(key.sizeBytes(), meanNs.value()))
                .orElse(null);
        add(key, meanNs, more.apply(Figures.imported(meanNs.value(), null, null, bandwidth)), disturbances);
    }

    /** Adds a fork whose bandwidth is printed. Time times bandwidth is a constant of a point, so one formula gives either. */
    protected final void addBandwidth(PointKey key, Printed mbS, List<Disturbance> disturbances) {
        Double meanNs = scaleOf(key)
                .map(scale -> scale.bandwidthMbS(key.sizeBytes(), mbS.value()))
                .filter(ns -> ns > 0)
                .orElse(null);
        add(key, mbS, Figures.imported(meanNs, null, null, mbS.value()), disturbances);
    }

    /** A figure that is 0 is none. */
    protected final void add(PointKey key, Printed figure, Figures figures, List<Disturbance> disturbances) {
        List<Fork> forks = points.computeIfAbsent(key, unused -> new ArrayList<>());
        if (figure.value() > 0) {
            roundings.merge(key, figure.rounding(), Math::max);
            forks.add(Fork.imported(forks.size() + 1, figures, disturbances));
        }
    }

    /** Says why a row has no figure. A failure withdraws the point's other forks too. */
    protected final void lack(PointKey key, Point.Status status, String why) {
        points.putIfAbsent(key, new ArrayList<>());
        lacking.merge(
                key,
                Point.without(key, status, why),
                (kept, next) -> kept.status() == Point.Status.FAILED ? kept : next);
    }

    protected static long size(String cell) {
        if (!cell.matches("\\d{1,15}")) {
            throw new UsageException("has the size '" + cell + "', which is not a plain number of bytes");
        }
        return Long.parseLong(cell);
    }

    /** Throws if a row has fewer cells than its table, or if the file ends within its last one. */
    protected static void requireWhole(LogLine row, int columns, @Nullable LogLine before) {
        ToIntFunction<LogLine> decimals = line -> line.text()
                .replaceFirst("^.* ", "")
                .replaceFirst("^[^.,]*[.,]?", "")
                .length();
        if (row.cells().size() < columns) {
            throw new UsageException(
                    "has " + row.cells().size() + " of " + columns + " columns; the file is truncated or edited");
        }
        if (row.unended() && before != null && decimals.applyAsInt(row) < decimals.applyAsInt(before)) {
            throw new UsageException("breaks off in its last number; the file is truncated");
        }
    }

    private static Optional<Scale> scaleOf(PointKey key) {
        return key.info().pairScale().map(scale -> scale.onPairs(key.pairs()));
    }

    private static String clean(String line) {
        return SPACES.matcher(bare(line)).replaceAll(" ").strip().toLowerCase(Locale.ROOT);
    }

    private static String bare(String line) {
        return RANK_PREFIX
                .matcher(COLOUR.matcher(line).replaceAll(""))
                .replaceFirst("")
                .stripTrailing();
    }

    private Source read(String name, String text) {
        List<String> lines = text.lines().toList();
        for (int index = 0; index < lines.size(); index++) {
            boolean unended = index == lines.size() - 1 && !text.endsWith("\n") && !text.endsWith("\r");
            try {
                take(new LogLine(clean(lines.get(index)), bare(lines.get(index)).length(), unended));
            } catch (UsageException e) {
                throw new UsageException("line " + (index + 1) + " " + e.getMessage(), e);
            }
        }
        end();
        if (points.isEmpty()) {
            throw new UsageException(
                    "it has a heading of " + tool + ", but no rows of one figure per size; did the run crash?");
        }
        List<Point> read = new ArrayList<>();
        points.forEach((key, forks) -> {
            Point lack = lacking.getOrDefault(
                    key, Point.without(key, Point.Status.SKIPPED, tool + " printed no figure above zero"));
            read.add(forks.isEmpty() || lack.status() == Point.Status.FAILED ? lack : Point.imported(key, forks));
            if (forks.size() > 1) {
                note("its repeated tables count as forks; split the file if they are of different links");
            }
        });
        Map<String, String> environment = new TreeMap<>(Map.of("tool", tool));
        facts.forEach((fact, values) -> environment.put(fact, String.join(", ", values)));
        return Source.imported(
                name,
                read,
                new Source.Origin(tool.toLowerCase(Locale.ROOT), environment, List.copyOf(notes), roundings));
    }
}
