package org.linkgauge.internal.pattern;

import java.util.List;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.link.Operation;

/** Every pattern, by name. */
public final class Patterns {
    public static final Pattern PING_PONG = new PingPongPattern();
    public static final Pattern UNIDIRECTIONAL = new UnidirectionalPattern();
    public static final Pattern BIDIRECTIONAL = new BidirectionalPattern();
    public static final Pattern ALL_TO_ALL = new AllToAllPattern();
    public static final List<Pattern> ALL = List.of(PING_PONG, UNIDIRECTIONAL, BIDIRECTIONAL, ALL_TO_ALL);

    private Patterns() {}

    /** A write arrives as a message does, so only reads need steps of their own. */
    public static Pattern named(String name, Operation operation) {
        return operation == Operation.READ ? new ReadPattern(named(name)) : named(name);
    }

    public static Pattern named(String name) {
        boolean alias = name.strip().equalsIgnoreCase("semidirectional");
        return alias
                ? PING_PONG
                : Names.choose("pattern", name.replaceFirst("(?i)all-to-all", "alltoall"), ALL, Pattern::name);
    }
}
