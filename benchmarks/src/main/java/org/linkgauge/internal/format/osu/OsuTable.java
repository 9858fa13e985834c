package org.linkgauge.internal.format.osu;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Titles;

/** The heading of one table of an OSU benchmark: what it measures, and what its columns are. */
final class OsuTable {
    private static final Pattern COLUMN = Pattern.compile(
            "size(?: \\[b])?|iterations|validation|transmit size|messages/s|mb/s|[^\\s(\\[][^(\\[]*[(\\[][^)\\]]*[)\\]]");
    private static final Pattern BUFFERS = Pattern.compile("send buffer on (\\w+).* receive buffer on (\\w+).*");
    private static final Pattern PAIRS = Pattern.compile("\\[ pairs: (\\d{1,9}) ] \\[ window size: (\\d{1,9}) ]");
    private static final String EXPORTED = "exported by linkgauge:";
    private static final Pattern DISTURBED = Pattern.compile("disturbed at (\\d{1,15}) bytes: (.*)");

    /** After the name of a pattern whose size is, in OSU's table, what each rank gives and not the whole. */
    static final String PER_RANK = "-per-rank";

    private static final int USUAL_WINDOW = 64;

    private String transport;
    private final String test;
    private String operation;
    private String srcMemory;
    private String dstMemory;
    private int pairs = 1;
    private int window = USUAL_WINDOW;
    private @Nullable String exportedAs;
    private String datatype = "";
    private List<String> columns = List.of();
    private final Map<Long, List<Disturbance>> disturbances = new HashMap<>();

    /** Both arguments are in lower case: the {@code mpi-cuda} and the {@code latency} of a title. */
    OsuTable(String library, String test) {
        this.test = test;
        transport = library.isEmpty() ? "mpi" : library.split("[-_]", -1)[0];
        operation = library.startsWith("mpi_") ? library.substring(4).split("-", -1)[0] : "send";
        operation = Map.of("put", "write", "get", "read").getOrDefault(operation, operation);
        // An accelerator build prints its suffix for host buffers too, and from 7.4 on no longer names the buffers.
        srcMemory = library.matches(".*-(cuda|rocm|openacc|sycl)") ? "unknown" : "host";
        dstMemory = srcMemory;
    }

    /** Takes a comment line below the title, in lower case and without its {@code #}. */
    void describe(String comment) {
        Matcher buffers = BUFFERS.matcher(comment);
        Matcher multiple = PAIRS.matcher(comment);
        Matcher disturbed = DISTURBED.matcher(comment);
        if (disturbed.matches()) {
            disturbances.put(Long.valueOf(disturbed.group(1)), Disturbance.namedIn(disturbed.group(2)));
        } else if (buffers.matches()) {
            srcMemory = buffers.group(1);
            dstMemory = buffers.group(2);
        } else if (multiple.matches()) {
            pairs = Integer.parseInt(multiple.group(1));
            window = Integer.parseInt(multiple.group(2));
        } else if (comment.startsWith("datatype:")) {
            String name =
                    comment.substring("datatype:".length()).replace(".", "").strip();
            datatype = name.equals(test.contains("reduce") ? "mpi_float" : "mpi_char") ? "" : " " + name;
        } else if (comment.startsWith(EXPORTED)) {
            exportedAs = comment.substring(EXPORTED.length()).strip();
            transport = exportedAs.split(" ", 2)[0];
        } else if (comment.matches("(size|avg latency|overall ?\\().*")) {
            columns = COLUMN.matcher(comment)
                    .results()
                    .map(column -> column.group().replace(" ", ""))
                    .toList();
        }
    }

    List<String> columns() {
        return columns;
    }

    /** The first column whose name, in lower case and without spaces, matches; or -1. */
    int column(String regex) {
        return IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).matches(regex))
                .findFirst()
                .orElse(-1);
    }

    int latencyColumn() {
        return column("((avg)?latency|overall)[(\\[]us[)\\]]");
    }

    int bandwidthColumn() {
        return column("(bandwidth[(\\[])?mb/s[)\\]]?");
    }

    boolean hasFigures() {
        return latencyColumn() >= 0 || bandwidthColumn() >= 0;
    }

    boolean memoryKnown() {
        return !srcMemory.equals("unknown");
    }

    boolean ofAllRanks() {
        return test.matches(".*(all|barrier|broadcast|gather|reduce|scatter).*");
    }

    /** OSU's lines cannot tell all of our sweeps apart, so one that they would misname keeps its own title. */
    PointKey key(long sizeBytes) {
        PointKey plain = key(sizeBytes, datatype);
        return exportedAs == null || exportedAs.equals(Titles.sweep(plain))
                ? plain
                : key(sizeBytes, " (" + exportedAs + ")");
    }

    private PointKey key(long sizeBytes, String variant) {
        return new PointKey(
                transport,
                pattern(),
                operation + variant,
                srcMemory,
                dstMemory,
                "direct",
                sizeBytes,
                bandwidthColumn() >= 0 ? window : 1,
                null,
                false,
                0,
                1);
    }

    /** What an export of ours says disturbed a size. */
    List<Disturbance> disturbances(long sizeBytes) {
        return disturbances.getOrDefault(sizeBytes, List.of());
    }

    private String pattern() {
        if (test.equals("multiple bandwidth / message rate")) {
            return PatternInfo.UNIDIRECTIONAL.name() + (pairs == 1 ? "" : "-" + pairs + "-pairs");
        }
        String usual = test.replace("bidirectional", "bi-directional");
        return PatternInfo.ALL.stream()
                .filter(info -> usual.equalsIgnoreCase(info.osuTest()))
                .map(info -> info.name() + (info.traffic() == PatternInfo.Traffic.GATHERING ? PER_RANK : ""))
                .findFirst()
                .orElse(test.replaceFirst(" latency$", "").replaceAll("[^a-z0-9]+", "-"));
    }

    @Override
    public String toString() {
        return test;
    }
}
