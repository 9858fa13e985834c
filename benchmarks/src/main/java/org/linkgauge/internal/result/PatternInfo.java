package org.linkgauge.internal.result;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;

/**
 * All that the launcher, the tables and the file formats need to know of a pattern. Its exchange is the class {@code
 * engine.pattern.<benchmark>Pattern}, unless it is {@code loaded} or one of the library's collectives.
 *
 * @param name as users type it, and as results store it
 * @param benchmark the simple name of its JMH class
 * @param osuTest what the title of the OSU benchmark that measures the same calls it, if there is one
 */
public record PatternInfo(
        String name,
        String benchmark,
        Traffic traffic,
        @Nullable String osuTest) {
    public static final PatternInfo PING_PONG = new PatternInfo("pingpong", "PingPong", Traffic.ROUND_TRIP, "Latency");
    public static final PatternInfo UNIDIRECTIONAL =
            new PatternInfo("unidirectional", "Unidirectional", Traffic.ONE_WAY, "Bandwidth");
    public static final PatternInfo ALL_TO_ALL =
            new PatternInfo("alltoall", "AllToAll", Traffic.ALL_PAIRS, "All-to-All Personalized Exchange Latency");

    /** JMH chooses benchmarks by a part of their name, so that of its class does not contain {@code AllToAll}. */
    public static final PatternInfo ALL_TO_ALL_NATIVE =
            new PatternInfo("alltoall-native", "AlltoallNative", Traffic.PERSONALIZED, ALL_TO_ALL.osuTest());

    /** A ping-pong beside bulk traffic, which further ranks make. */
    public static final PatternInfo LOADED = new PatternInfo("loaded", "Loaded", Traffic.ROUND_TRIP, null);

    public static final List<PatternInfo> ALL = List.of(
            PING_PONG,
            UNIDIRECTIONAL,
            new PatternInfo("bidirectional", "Bidirectional", Traffic.TWO_WAY, "Bi-Directional Bandwidth"),
            ALL_TO_ALL,
            new PatternInfo("allreduce", "AllReduce", Traffic.REDUCTION, "Allreduce Latency"),
            new PatternInfo("allgather", "AllGather", Traffic.GATHERING, "Allgather Latency"),
            new PatternInfo("reducescatter", "ReduceScatter", Traffic.REDUCTION, "Reduce_scatter Latency"),
            new PatternInfo("barrier", "Barrier", Traffic.BARRIER, "Barrier Latency"),
            new PatternInfo("broadcast", "Broadcast", Traffic.ROOTED, "Broadcast Latency"),
            new PatternInfo("reduce", "Reduce", Traffic.ROOTED, "Reduce Latency"),
            new PatternInfo("gather", "Gather", Traffic.ROOTED, "Gather Latency"),
            new PatternInfo("scatter", "Scatter", Traffic.ROOTED, "Scatter Latency"),
            ALL_TO_ALL_NATIVE,
            LOADED);

    /** How a pattern moves data, which decides what its figures mean. */
    public enum Traffic {
        ROUND_TRIP("one-way latency", "bandwidth"),
        ONE_WAY("time per message", "bandwidth"),
        TWO_WAY("time per message", "bandwidth, both directions summed"),
        /** Sends between all ranks of a group. */
        ALL_PAIRS("time per operation", "bandwidth, all pairs summed"),
        /** A collective of the library's that sums floats. */
        REDUCTION("time per operation", "algorithm bandwidth"),
        /** A collective of the library's to which each rank gives a part. Our size is the whole, and OSU's the part. */
        GATHERING("time per operation", "algorithm bandwidth"),
        BARRIER("time per operation", "bandwidth"),
        /** A collective of the library's from or to rank 0. Its size is what one other rank gets or gives. */
        ROOTED("time per operation", "algorithm bandwidth"),
        /** The library's all-to-all. Its size is what one rank gives to one other. */
        PERSONALIZED("time per operation", "algorithm bandwidth"),
        /** Something that another tool measured, and we do not. */
        UNKNOWN("time per operation", "bandwidth");

        private final String time;
        private final String bandwidth;

        Traffic(String time, String bandwidth) {
            this.time = time;
            this.bandwidth = bandwidth;
        }
    }

    /** That of a stored name, which may be another tool's. */
    public static PatternInfo of(String name) {
        for (PatternInfo info : ALL) {
            if (info.name.equals(name)) {
                return info;
            }
        }

        return new PatternInfo(name, Names.capital(name), Traffic.UNKNOWN, null);
    }

    /** That of a JMH class. */
    public static PatternInfo ofBenchmark(String simpleName) {
        return ALL.stream()
                .filter(info -> info.benchmark.equals(simpleName))
                .findFirst()
                .orElseGet(() -> of(simpleName.toLowerCase(Locale.ROOT)));
    }

    /** Whether all ranks of a group take part, and not two. */
    public boolean collective() {
        return traffic == Traffic.ALL_PAIRS || ofLibrary();
    }

    /** Whether it is an operation of the library's own, and not made of sends. */
    public boolean ofLibrary() {
        return traffic == Traffic.REDUCTION || traffic == Traffic.GATHERING || timedByAll();
    }

    /** Whether each rank times its own part, from a barrier that keeps any from running ahead. */
    public boolean timedByAll() {
        return traffic == Traffic.BARRIER || traffic == Traffic.ROOTED || traffic == Traffic.PERSONALIZED;
    }

    /** Whether its headline figure is a bandwidth, and not a time. */
    public boolean streams() {
        return traffic == Traffic.ONE_WAY || traffic == Traffic.TWO_WAY;
    }

    /** How its bandwidth follows from its time per message. That of a group also depends on the number of ranks. */
    public Optional<Scale> pairScale() {
        return traffic == Traffic.ROUND_TRIP || streams()
                ? Optional.of(new Scale(1, traffic == Traffic.TWO_WAY ? 2 : 1))
                : Optional.empty();
    }

    /** What its time is called. A read's request and reply cannot be timed apart. */
    public String timeName(String operation) {
        return traffic == Traffic.ROUND_TRIP && operation.equals("read") ? "time per read" : traffic.time;
    }

    public String bandwidthName() {
        return traffic.bandwidth;
    }
}
