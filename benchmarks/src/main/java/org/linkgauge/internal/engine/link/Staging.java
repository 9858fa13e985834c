package org.linkgauge.internal.engine.link;

import java.util.Set;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.engine.memory.MemoryPair;

/**
 * What the ranks of a job have agreed on: the kinds of memory that some rank's library cannot be given, and that all
 * therefore copy through other memory.
 */
public record Staging(Set<MemoryKind> kinds) {
    public static final Staging NONE = new Staging(Set.of());

    public boolean appliesTo(MemoryPair memory) {
        return kinds.contains(memory.src()) || kinds.contains(memory.dst());
    }

    /** The link for one point. Both ends wrap theirs if either stages, so that they cut their messages alike. */
    public Link around(Link link, MemoryPair memory) {
        return appliesTo(memory) ? new StagedLink(link, kinds) : link;
    }
}
