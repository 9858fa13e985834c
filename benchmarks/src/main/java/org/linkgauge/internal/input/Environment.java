package org.linkgauge.internal.input;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.RankRecord;
import org.linkgauge.internal.result.Result;

/** Flattens a result's provenance to one value per fact, so that two results can be set side by side. */
final class Environment {
    /** Settings that cannot change a figure. */
    private static final Set<String> NEUTRAL = Set.of(
            "out", "label", "rendezvous", "strict", "control-port", "ssh", "timeout", "seed", "budget", "threshold");

    private final Map<String, Set<String>> values = new TreeMap<>();

    private Environment() {}

    static Map<String, String> of(Result result) {
        Environment facts = new Environment();
        facts.add("tool", "Linkgauge " + result.linkgauge());
        result.plan().forEach((name, value) -> facts.add("--" + name, NEUTRAL.contains(name) ? null : value));
        result.jobs().stream().flatMap(job -> job.ranks().stream()).forEach(facts::add);
        for (Point point : result.points()) {
            String transport = point.key().transport();
            for (Fork fork : point.forks()) {
                facts.add(transport + " library", fork.route().library());
                facts.add(transport + " protocol", fork.route().protocol());
                facts.add(transport + " device", fork.route().srcDevice());
                facts.add(transport + " device", fork.route().dstDevice());
            }
        }
        Map<String, String> flat = new TreeMap<>();
        facts.values.forEach((name, all) -> flat.put(name, String.join(", ", all)));
        return flat;
    }

    private void add(RankRecord rank) {
        add("hosts", rank.host());
        add("jvm_args", String.join(" ", rank.jvmArgs()));
        rank.facts().forEach(this::add);
        rank.environment().forEach((name, value) -> add("$" + name, value));
    }

    private void add(String name, @Nullable String value) {
        if (value != null) {
            values.computeIfAbsent(name, unused -> new TreeSet<>()).add(value);
        }
    }
}
