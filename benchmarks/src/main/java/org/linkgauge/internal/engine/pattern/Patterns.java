package org.linkgauge.internal.engine.pattern;

import java.util.List;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.link.Collective;
import org.linkgauge.internal.engine.link.Operation;

/** Every pattern, by name. */
public final class Patterns {
    public static final Pattern PING_PONG = new PingPongPattern();
    public static final Pattern UNIDIRECTIONAL = new UnidirectionalPattern();
    public static final Pattern BIDIRECTIONAL = new BidirectionalPattern();
    public static final Pattern ALL_TO_ALL = new AllToAllPattern();
    public static final Pattern ALL_REDUCE = new CollectivePattern(Collective.Kind.ALL_REDUCE, "AllReduce");
    public static final Pattern ALL_GATHER = new CollectivePattern(Collective.Kind.ALL_GATHER, "AllGather");
    public static final Pattern REDUCE_SCATTER = new CollectivePattern(Collective.Kind.REDUCE_SCATTER, "ReduceScatter");
    /** It needs ranks for its load, so only {@code run} has it. */
    public static final Pattern LOADED = new LoadedPattern();
    /** Only for making a load. */
    public static final Pattern INCAST = new IncastPattern();

    public static final List<Pattern> ALL =
            List.of(PING_PONG, UNIDIRECTIONAL, BIDIRECTIONAL, ALL_TO_ALL, ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER);

    private Patterns() {}

    /** A write arrives as a message does, so only reads need steps of their own. */
    public static Pattern named(String name, Operation operation) {
        return operation == Operation.READ ? new ReadPattern(named(name)) : named(name);
    }

    /** One that a user may name: one of {@link #ALL}, or {@link #LOADED}. */
    public static Pattern parse(String name) {
        boolean alias = name.strip().equalsIgnoreCase("semidirectional");
        return alias
                ? PING_PONG
                : Names.choose(
                        "pattern",
                        name.replaceAll("(?<=\\w)[-_](?=\\w)", ""),
                        Stream.concat(ALL.stream(), Stream.of(LOADED)).toList(),
                        Pattern::name);
    }

    public static Pattern named(String name) {
        for (Pattern pattern : ALL) {
            if (pattern.name().equals(name)) {
                return pattern;
            }
        }
        return name.equals(INCAST.name()) ? INCAST : parse(name);
    }
}
