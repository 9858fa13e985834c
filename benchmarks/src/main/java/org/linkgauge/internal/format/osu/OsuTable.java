package org.linkgauge.internal.format.osu;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Titles;

/** The heading of one table of an OSU benchmark: what it measures, and what its columns are. */
final class OsuTable {
    /** A non-blocking collective's overall time has a computation of OSU's in it, so its time is that of pure communication. */
    static final String TIME = "((avg\\.?)?latency|latavg|purecomm\\.)[(\\[]us[)\\]]";

    static final String BANDWIDTH = "(bandwidth[(\\[])?mb/s[)\\]]?";
    static final String RATE = "messages/s";

    private static final Pattern COLUMN = Pattern.compile(
            "size(?: [(\\[]b[)\\]])?|iterations|validation|transmit size|messages/s|mb/s|[^\\s(\\[][^(\\[]*[(\\[][^)\\]]*[)\\]]");

    /** The titles that are not those of {@link PatternInfo}, by their letters alone. */
    private static final Map<String, String> OTHER_TITLES = Map.of(
            "multiplebandwidthmessagerate",
            "unidirectional",
            "multiplebandwidthbandwidth",
            "unidirectional",
            "bibandwidth",
            "bidirectional",
            "bibw",
            "bidirectional",
            "bw",
            "unidirectional",
            "bcast",
            "broadcast",
            "alltoall",
            "alltoall-native",
            "alltoallpersonalizedexchange",
            "alltoall-native");

    private static final Pattern BUFFERS = Pattern.compile("send buffer on (\\w+).* receive buffer on (\\w+).*");
    private static final Pattern PAIRS =
            Pattern.compile("(?:\\[ )?pairs: (\\d{1,6})(?: ])?(?: \\[ window size: (\\d{1,9}) ])?");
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
    private int pairs;
    private int ranks;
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
            window = multiple.group(2) == null ? window : Integer.parseInt(multiple.group(2));
        } else if (comment.startsWith("datatype:")) {
            datatype = comment.substring("datatype:".length())
                    .replace(".", "")
                    .strip()
                    .toUpperCase(Locale.ROOT);
        } else if (comment.startsWith(EXPORTED)) {
            exportedAs = comment.substring(EXPORTED.length()).strip();
            transport = exportedAs.split(" ", 2)[0];
        } else if (comment.matches("ranks: \\d{1,6}")) {
            ranks = Integer.parseInt(comment.substring("ranks: ".length()));
        } else if (comment.matches("(size|avg\\.? latency|overall ?\\().*")) {
            columns = COLUMN.matcher(comment)
                    .results()
                    .map(column -> column.group().replace(" ", ""))
                    .toList();
        }
    }

    String datatype() {
        return datatype;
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

    boolean hasFigures() {
        return Stream.of(TIME, BANDWIDTH, RATE).anyMatch(name -> column(name) >= 0);
    }

    boolean memoryKnown() {
        return !srcMemory.equals("unknown");
    }

    /** OSU's lines cannot tell all of our sweeps apart, so one that they would misname keeps its own title. */
    PointKey key(long sizeBytes) {
        PointKey plain = key(sizeBytes, "");
        return exportedAs == null || exportedAs.equals(Titles.sweep(plain))
                ? plain
                : key(sizeBytes, " (" + exportedAs + ")");
    }

    private PointKey key(long sizeBytes, String variant) {
        String pattern = pattern();
        boolean whole = ranks > 0 && pattern.endsWith(PER_RANK);
        PointKey key = new PointKey(
                transport,
                whole ? pattern.replace(PER_RANK, "") : pattern,
                operation + variant,
                srcMemory,
                dstMemory,
                "direct",
                sizeBytes * (whole ? ranks : 1),
                column(TIME) < 0 ? window : 1,
                null,
                false,
                0,
                1);
        boolean ofGroup = test.matches(".*(all|barrier|cast|collect|exchange|gather|reduce|scatter).*")
                || test.matches("multi( latency)?");
        return pairs > 0
                ? key.onPairs(pairs)
                : key.between(0, ranks > 0 ? ranks - 1 : ofGroup ? PointKey.UNKNOWN_RANK : 1);
    }

    /** What an export of ours says disturbed a size. */
    List<Disturbance> disturbances(long sizeBytes) {
        return disturbances.getOrDefault(sizeBytes, List.of());
    }

    private String pattern() {
        String letters = letters(test);
        if (letters.equals("multi") && pairs > 0) {
            return PatternInfo.PING_PONG.name();
        }
        if (exportedAs != null
                && exportedAs.contains(" " + PatternInfo.ALL_TO_ALL.name())
                && !exportedAs.contains(PatternInfo.ALL_TO_ALL_NATIVE.name())) {
            return PatternInfo.ALL_TO_ALL.name();
        }
        return OTHER_TITLES.getOrDefault(
                letters,
                PatternInfo.ALL.stream()
                        .filter(info -> letters.equals(letters(Objects.requireNonNullElse(info.osuTest(), ""))))
                        .map(info -> info.name() + (info.traffic() == PatternInfo.Traffic.GATHERING ? PER_RANK : ""))
                        .findFirst()
                        .orElse(test.replaceFirst(" latency$", "").replaceAll("[^a-z0-9]+", "-")));
    }

    private static String letters(String title) {
        return title.toLowerCase(Locale.ROOT).replaceFirst(" latency$", "").replaceAll("[^a-z]", "");
    }

    @Override
    public String toString() {
        return test;
    }
}
