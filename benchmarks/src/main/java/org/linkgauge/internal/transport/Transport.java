package org.linkgauge.internal.transport;

import java.util.List;
import java.util.Map;
import org.linkgauge.internal.link.Link;

/** A way to move messages. An instance has no state, and loads no library until {@link #open}. */
public interface Transport {
    /** Its name for {@code --transport}. */
    String name();

    /** The options that it takes. Help, profiles, validation and provenance all come from this list. */
    List<TransportOption> options();

    /** Whether its ranks must be started by mpirun or srun. */
    default boolean needsMpiLauncher() {
        return false;
    }

    /** Fails, saying what to install, if this installation lacks the transport. It is called before a launch. */
    default void requireInstalled(Map<String, String> options) {}

    /** Called in a rank, on its pinned thread. */
    Link open(LinkSetup setup);
}
