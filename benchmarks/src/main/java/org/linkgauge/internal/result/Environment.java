package org.linkgauge.internal.result;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Flattens a result's provenance to one value per fact, so that two results can be set side by side. */
public final class Environment {
    /** Settings that cannot change a figure. */
    private static final Set<String> NEUTRAL = Set.of(
            "out",
            "label",
            "rendezvous",
            "strict",
            "control-port",
            "ssh",
            "timeout",
            "seed",
            "budget",
            "threshold",
            "resume",
            "format");

    private static final int MOST_HOSTS = 4;

    /** By fact and value, the hosts that have it. */
    private final Map<String, Map<String, Set<String>>> values = new TreeMap<>();

    private Environment() {}

    public static Map<String, String> of(Result result) {
        Environment facts = new Environment();
        facts.add("tool", "Linkgauge " + result.linkgauge());
        result.plan()
                .forEach((name, value) -> facts.add(
                        "--" + name, NEUTRAL.contains(name) || name.matches("(expect|tolerance)-.*") ? null : value));
        result.jobs().stream().flatMap(job -> job.ranks().stream()).forEach(facts::add);
        facts.addMethod(result);
        for (Point point : result.points()) {
            point.forks().forEach(fork -> facts.add(point.key(), fork.route()));
        }
        Stream.ofNullable(result.matrix())
                .flatMap(matrix -> matrix.series().stream())
                .forEach(series -> facts.add(series.key(), series.route()));
        Map<String, String> flat = new TreeMap<>();
        facts.values.forEach((name, all) -> flat.put(name, describe(all)));
        return flat;
    }

    /** Where hosts differ, it names them: else an update of some of them would not show. */
    private static String describe(Map<String, Set<String>> hostsByValue) {
        boolean alike = new HashSet<>(hostsByValue.values()).size() == 1;
        return hostsByValue.entrySet().stream()
                .map(value -> alike || value.getValue().equals(Set.of(value.getKey()))
                        ? value.getKey()
                        : value.getKey() + " (" + some(value.getValue()) + ")")
                .collect(Collectors.joining(", "));
    }

    private static String some(Set<String> hosts) {
        return hosts.stream().limit(MOST_HOSTS).collect(Collectors.joining(" "))
                + (hosts.size() > MOST_HOSTS ? " and " + (hosts.size() - MOST_HOSTS) + " more" : "");
    }

    /** Format 1 had one way of doing each of these, and so did not record it. */
    private void addMethod(Result result) {
        boolean mpi = result.jobs().stream().anyMatch(job -> job.transport().equals("mpi"));
        add("mpi_thread_level", mpi && result.format() == 1 ? "funneled" : null);
        if (Stream.of("all-to-all", "all-to-all-sends")
                .anyMatch(flag -> "true".equals(result.plan().get(flag)))) {
            add(
                    "all_to_all",
                    mpi && "false".equals(result.plan().get("all-to-all-sends"))
                            ? "MPI_Alltoall"
                            : "sends, as with --all-to-all-sends");
        }
    }

    private void add(PointKey key, Route route) {
        add(key.transport() + " library", route.library());
        add(key.transport() + " protocol", route.protocol());
        add(key.transport() + " device", route.srcDevice());
        add(key.transport() + " device", route.dstDevice());
    }

    private void add(RankRecord rank) {
        add("hosts", rank.host());
        add("jvm_args", String.join(" ", rank.jvmArgs()));
        rank.facts().forEach((name, value) -> {
            // Which GPUs a rank finds idle depends on the order in which the ranks start.
            if (!name.equals("gpu_idle")) {
                hostsOf(name, value).add(rank.host());
            }
        });
        rank.environment().forEach((name, value) -> add("$" + name, value));
    }

    private void add(String name, @Nullable String value) {
        if (value != null) {
            hostsOf(name, value);
        }
    }

    private Set<String> hostsOf(String name, String value) {
        return values.computeIfAbsent(name, unused -> new TreeMap<>())
                .computeIfAbsent(value, unused -> new TreeSet<>());
    }
}
