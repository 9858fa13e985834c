package org.linkgauge.internal.transport;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.result.PatternInfo;

/** A way to move messages. An instance has no state, and loads no library until {@link #open}. */
public interface Transport {
    /** Among a job's options if it will write or read. Libraries want to know as they open, and may then cost more. */
    String ONE_SIDED = "one-sided";

    /** Its name for {@code --transport}. */
    String name();

    /** The options that it takes. Help, profiles, validation and provenance all come from this list. */
    List<TransportOption> options();

    /** Whether its ranks must be started by mpirun or srun. */
    default boolean needsMpiLauncher() {
        return false;
    }

    /** Whether every rank must be connected to all, itself too, before its first message. */
    default boolean needsEveryAddress() {
        return false;
    }

    /** Whether a message can be sent while the answer to the one before is awaited. */
    default boolean overlapsExchanges() {
        return true;
    }

    /** Whether it can write and read a peer's memory. */
    default boolean oneSided() {
        return false;
    }

    /** Whether it moves data only between GPUs. */
    default boolean needsGpu() {
        return false;
    }

    /** Whether its library has collectives of its own. */
    default boolean hasCollectives() {
        return false;
    }

    /** Why it cannot do one of those, if it cannot. */
    default Optional<String> lackOf(PatternInfo collective) {
        return hasCollectives()
                ? Optional.empty()
                : Optional.of(name() + " has no collectives of its own; " + collective.name() + " is for mpi"
                        + (collective.traffic() == PatternInfo.Traffic.BARRIER ? "" : " and nccl"));
    }

    /** How messages name it if it is a user's code, which is then the first suspect of a hang or of wrong data. */
    default Optional<String> foreignCode() {
        return Optional.empty();
    }

    /** Fails, saying what to install, if this installation lacks the transport. It is called before a launch. */
    default void requireInstalled(Map<String, String> options) {}

    /** Called in a rank, on its pinned thread. */
    Link open(LinkSetup setup);
}
