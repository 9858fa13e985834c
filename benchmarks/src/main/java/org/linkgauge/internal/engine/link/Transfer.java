package org.linkgauge.internal.engine.link;

/**
 * Prepared messages, which are posted and awaited any number of times in turn. Between two ranks, messages match
 * receives in the order in which both were posted. Ranks that send to each other at once post their receives first.
 * Transfers that meet have the same size and count.
 */
public interface Transfer extends AutoCloseable {
    /** Starts the messages, without waiting for the peer. */
    void post();

    /** Returns when a send's buffer may be reused, or a receive's data is in place. Other posted transfers go on too. */
    void await();

    /** Makes progress without blocking, and returns whether {@link #await} would be over. True ends that post. */
    boolean test();

    /** Of a one-sided target: what the peer must pass to {@link #aim}. */
    default byte[] key() {
        throw new UnsupportedOperationException();
    }

    /** Of a write or read, before its first post: names the peer's target, which has the same size, stride and count. */
    default void aim(byte[] key) {
        throw new UnsupportedOperationException();
    }

    @Override
    void close();
}
