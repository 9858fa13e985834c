package org.linkgauge.internal.engine.link;

import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.MemoryKind;

/**
 * One rank's end of a transport. One thread, the owner, makes every call but {@link #activity} and {@link #abandon}. A
 * fault is a RunFailure, after which only the process's end is safe, unless the link is abandoned and recovers.
 */
public interface Link extends AutoCloseable {
    /** What a peer must pass to {@link #connect} to reach this rank. */
    byte[] address(int peer);

    /** Connects to peers, by rank. They make the same call at the same time. */
    void connect(Map<Integer, byte[]> addresses);

    /** Drops every connection. No transfer may be open. */
    void disconnect();

    /**
     * Makes the owner's present wait, and its later calls up to {@link #recover}, fail promptly. Any thread may call it.
     *
     * @return whether the transport can do so; if not, nothing has changed
     */
    default boolean abandon() {
        return false;
    }

    /**
     * Follows an {@link #abandon} that returned true, and drops all connections and posted operations without the peers.
     * The old transfers may then only be closed, and their buffers freed. Nothing that an old peer sent arrives any more.
     * Addresses that were given out before are void, so a peer must be given a new one.
     *
     * @throws org.linkgauge.internal.common.RunFailure if it could not, after which only the process's end is safe
     */
    default void recover() {}

    /** Does ahead all that can be done for some messages, so that posting them allocates nothing. */
    Transfer prepare(Messages messages);

    /** The same for a collective, if the transport has them. All ranks of the job post it. */
    default Transfer prepare(Collective collective) {
        throw new UnsupportedOperationException();
    }

    /** A buffer of zeros that a peer will write or read. A library may reach memory of its own faster. */
    default Buffer allocateTarget(MemoryKind kind, long bytes) {
        return kind.allocate(bytes);
    }

    /** Whether messages may lie in this memory. An empty one may always lie in the host's. */
    default boolean takes(MemoryKind kind) {
        return !kind.onGpu();
    }

    /** What it takes in place of the memory that it does not. */
    default MemoryKind stagingMemory() {
        return MemoryKind.PINNED;
    }

    /** Joins steps into one call, which a native transport makes in one crossing from Java. */
    default Runnable chain(List<Step> steps) {
        return Step.inTurn(steps);
    }

    /** The same for some steps after others, which gives the nanoseconds of the latter. */
    default LongSupplier timed(List<Step> untimed, List<Step> steps) {
        Runnable before = chain(untimed);
        Runnable timed = chain(steps);
        return () -> {
            before.run();
            long startNs = System.nanoTime();
            timed.run();
            return System.nanoTime() - startNs;
        };
    }

    /** Whether a message that comes before its receive is refused, and sent again only after a pause. */
    default boolean refusesEarlyMessages() {
        return false;
    }

    /** Sets whether waiting lets others have the CPU, as it must when ranks share a core. */
    void giveWay(boolean shared);

    /** Serves peers while this rank is idle: some libraries finish a peer's transfer only in a later call. */
    default void progress() {}

    /** Whether {@link #progress} does anything. If not, an idle rank sleeps. */
    default boolean needsProgress() {
        return true;
    }

    /** A count that grows whenever data moves. Any thread may read it. */
    long activity();

    /** How the library was set up, for the record. */
    default Map<String, String> facts() {
        return Map.of();
    }

    /** What carries the data to a connected peer. */
    Carrier carrier(int peer);

    /** The sizes at which the library says that it changes its protocol. Asking may load parts that it does not use. */
    default List<Threshold> thresholds(int peer) {
        return List.of();
    }

    @Override
    void close();
}
