package org.linkgauge.internal.transport.adapter;

/** The functions of {@code native/bridge.c}. Handles are addresses, text is UTF-8, and a fault is a RunFailure. */
final class Bridge {
    private Bridge() {}

    static native long load(byte[] file);

    static native long open(long library, int rank, int ranks, byte[][] options);

    static native void close(long link);

    static native byte[] address(long link, int peer);

    static native void connect(long link, int peer, byte[] address);

    static native void disconnect(long link, int peer);

    static native boolean abandon(long link);

    static native void recover(long link);

    static native byte[] describe(long link, int peer);

    static native byte[] thresholds(long link, int peer);

    /** {@code fields} are those of {@code lg_transfer}, in their order. */
    static native long prepare(long link, long[] fields);

    /** Whether the library can be given the memory of this sample transfer. */
    static native boolean takes(long link, long[] fields);

    static native byte[] key(long link, long transfer);

    static native void aim(long link, long transfer, byte[] key);

    static native void release(long link, long transfer);

    static native void giveWay(long link, boolean shared);

    static native void progress(long link);

    static native void post(long link, long transfer);

    static native void await(long link, long transfer);

    static native boolean test(long link, long transfer);

    static native void run(long link, long steps, int count);

    static native long time(long link, long steps, int untimed, int count);
}
