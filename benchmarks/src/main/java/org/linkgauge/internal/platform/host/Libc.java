package org.linkgauge.internal.platform.host;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.Platform;

/** The few C library calls that Java lacks. The constants are those of 64-bit Linux. */
public final class Libc {
    public static final int PROT_READ_WRITE = 0x3;
    public static final int MAP_PRIVATE_ANONYMOUS = 0x22;
    public static final int MAP_POPULATE = 0x8000;

    static {
        // Without this JNA runs ldconfig, to find libraries that we never ask it for.
        System.getProperties().putIfAbsent("jna.platform.library.path", "");
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private Libc() {}

    public static native long mmap(long address, long length, int protection, int flags, int descriptor, long offset)
            throws LastErrorException;

    public static native int munmap(long address, long length) throws LastErrorException;

    public static native int close(int descriptor);

    public static native int setenv(String name, String value, int overwrite) throws LastErrorException;

    public static native int unsetenv(String name) throws LastErrorException;

    static native int sched_setaffinity(int thread, long maskBytes, long[] mask) throws LastErrorException;

    static native int getsockopt(int socket, int level, int name, byte[] value, int[] length);

    static native int getsockname(int socket, byte[] address, int[] length);

    static native int getpeername(int socket, byte[] address, int[] length);
}
