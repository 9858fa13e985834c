package org.linkgauge.internal.format.sion;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Where things are in a SIONlib file of format 5 that we write: one physical file, one chunk per task, little-endian.
 * All follows from the tasks' sizes, so the parts may be written in any order, and by different processes.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is from ByteBuffer.allocate.
public final class SionLayout {
    static final int NAME_BYTES = 1024;
    static final int RANKS_OFFSET = 52 + NAME_BYTES;
    private static final int BLOCK_BYTES = 4096;
    private static final int LIBRARY_VERSION = 1007;
    private static final int PATCH_LEVEL = 6;
    private static final int FORMAT = 5;
    private static final long NO_KEY_VALUES = 50L << 32;

    private final long[] usedBytes;
    private final long[] starts;

    SionLayout(long[] usedBytes) {
        this.usedBytes = usedBytes;
        starts = new long[usedBytes.length + 1];
        starts[0] = aligned(headerBytes(usedBytes.length), BLOCK_BYTES);
        for (int task = 0; task < usedBytes.length; task++) {
            starts[task + 1] = starts[task] + aligned(usedBytes[task], BLOCK_BYTES);
        }
    }

    public int tasks() {
        return usedBytes.length;
    }

    /** The offset of a task's data. The gaps between the parts are zeros. */
    public long offsetOf(int task) {
        return starts[task];
    }

    public long footerOffset() {
        return starts[usedBytes.length];
    }

    /** What stands at offset 0. {@code name} is that of the file. */
    public byte[] header(String name) {
        int tasks = usedBytes.length;
        ByteBuffer header = allocate(headerBytes(tasks))
                .put("sion".getBytes(StandardCharsets.US_ASCII))
                .putInt(0)
                .putInt(LIBRARY_VERSION)
                .putInt(PATCH_LEVEL)
                .putInt(FORMAT)
                .putInt(BLOCK_BYTES)
                .putInt(tasks)
                .putInt(1)
                .putInt(1)
                .putLong(NO_KEY_VALUES)
                .putLong(0)
                .put(padded(name, NAME_BYTES));
        IntStream.range(0, tasks).forEach(header::putLong);
        IntStream.range(0, tasks).forEach(task -> header.putLong(starts[task + 1] - starts[task]));
        return header.putInt(1).putLong(footerOffset()).array();
    }

    /** The chunks that each task used, their sizes, and an empty mapping. */
    public byte[] footer() {
        ByteBuffer footer = allocate(2L * Long.BYTES * usedBytes.length + Integer.BYTES);
        Arrays.stream(usedBytes).forEach(unused -> footer.putLong(1));
        Arrays.stream(usedBytes).forEach(footer::putLong);
        return footer.putInt(0).array();
    }

    static long headerBytes(int tasks) {
        return RANKS_OFFSET + 16L * tasks + 12;
    }

    static long aligned(long bytes, int block) {
        return (bytes + block - 1) / block * block;
    }

    static ByteBuffer allocate(long bytes) {
        return ByteBuffer.allocate(Math.toIntExact(bytes)).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A C string in a field of fixed length. */
    static byte[] padded(String text, int length) {
        byte[] field = Arrays.copyOf(text.getBytes(StandardCharsets.UTF_8), length);
        field[length - 1] = 0;
        return field;
    }
}
