package org.linkgauge.internal.format.log;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.PointKey;

/** The tables of perftest's {@code ib_*} tools. */
public final class PerftestLog extends TextLog {
    private static final Pattern HEADING = Pattern.compile("^#bytes (#sl )?#iterations ");
    public static final Importer IMPORTER = importer(HEADING, file -> new PerftestLog());

    private static final Pattern TITLE = Pattern.compile(
            "(send|rdma_write|rdma_read|atomic)(_imm)? (\\w+_and_\\w+ )?(bidirectional )?(post list )?(bw|latency) .*test");
    private static final Pattern COLUMN = Pattern.compile("#\\w+|tps average|[^\\s\\[][^\\[]*\\[[^]]*]");
    private static final Pattern SETTING =
            Pattern.compile("(device|number of qps|connection type|tx depth|mtu|link type|max inline data) ?: (\\S+)");

    private String operation = "unknown";
    private String pattern = "";
    private String memory = "host";
    private boolean gpuNext;
    private boolean oneSide;
    private final Map<String, String> settings = new HashMap<>();
    private final Set<String> seen = new HashSet<>();
    private List<String> columns = List.of();
    private @Nullable LogLine lastRow;

    private PerftestLog() {
        super("perftest");
    }

    @Override
    protected void take(LogLine line) {
        String text = line.text();
        Matcher title = TITLE.matcher(text);
        if (title.matches()) {
            operation = title.group(1).replace("rdma_", "")
                    + (title.group(3) == null ? "" : " " + title.group(3).strip());
            pattern = title.group(4) == null ? PatternInfo.UNIDIRECTIONAL.name() : "bidirectional";
            memory = gpuNext ? "device" : "host";
            gpuNext = false;
            oneSide = false;
            columns = List.of();
        } else if (text.matches(".*(cumemalloc|allocated gpu buffer|(cuda|rocm|musa) (buffer|memory)).*")
                && !text.endsWith(": off")) {
            // It is said before the title or after it, by version.
            gpuNext = pattern.isEmpty() || !columns.isEmpty();
            memory = gpuNext ? memory : "device";
        } else if (text.matches("(local|remote) results:")) {
            oneSide = true;
        } else if (HEADING.matcher(text).find()) {
            columns = COLUMN.matcher(text).results().map(MatchResult::group).toList();
            lastRow = null;
        } else if (text.startsWith("---") && lastRow != null) {
            columns = List.of("ended");
        } else if (columns.size() > 1
                && !oneSide
                && line.allFigures()
                && (line.cells().size() >= columns.size() || line.unended())) {
            requireWhole(line, columns.size(), lastRow);
            lastRow = line;
            // A log of both ends has each row twice.
            if (seen.add(operation + pattern + text)) {
                takeRow(line.cells());
            }
        } else {
            SETTING.matcher(text).results().forEach(setting -> {
                settings.put(setting.group(1), setting.group(2));
                fact(setting.group(1), setting.group(2));
            });
        }
    }

    /** Its MB is 2^20 bytes, as is its MiB. The time of a read is of the whole, and any other is half a round trip, as ours are. */
    private void takeRow(List<String> cells) {
        Function<String, Printed> figure =
                name -> columns.contains(name) ? Printed.of(cells.get(columns.indexOf(name))) : new Printed(0, 0);
        long size = size(cells.get(0));
        boolean stream = columns.stream().anyMatch(name -> name.startsWith("bw average"));
        String depth = settings.getOrDefault("tx depth", "");
        PointKey key = varied(
                varied(
                        PointKey.plain(
                                        "verbs",
                                        !stream
                                                ? PatternInfo.PING_PONG.name()
                                                : pattern.isEmpty() ? PatternInfo.UNIDIRECTIONAL.name() : pattern,
                                        size,
                                        !stream ? 1 : depth.matches("[1-9]\\d{0,6}") ? Integer.parseInt(depth) : 128)
                                .doing(operation)
                                .withMemory(memory, memory, "direct"),
                        "connection type",
                        settings.getOrDefault("connection type", ""),
                        "rc"),
                "number of qps",
                settings.getOrDefault("number of qps", ""),
                "1");
        if (pattern.isEmpty()) {
            note("a table lacks its title, so its operation is not known, and it is taken to be of one direction");
        }
        if (stream) {
            Printed bandwidth = figure.apply("bw average[mb/sec]")
                    .or(figure.apply("bw average[mib/sec]"))
                    .times(1.048576)
                    .or(figure.apply("bw average[gb/sec]").times(125));
            addBandwidth(key, bandwidth.or(figure.apply("msgrate[mpps]").times((double) size)), List.of());
            return;
        }
        Printed mean = figure.apply("t_avg[usec]").times(1000);
        Printed median = figure.apply("t_typical[usec]").times(1000);
        if (mean.value() > 0) {
            addTime(
                    key,
                    mean,
                    figures -> figures.withPercentiles(
                            median.ifAny(),
                            figure.apply("99% percentile[usec]").times(1000).ifAny()),
                    List.of());
        } else {
            add(key, median, Figures.imported(null, median.value(), null, null), List.of());
        }
    }
}
