package org.linkgauge.internal.job.rank;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.result.Pace;

/** The fixed work behind a {@link Pace}. Only the rank's pinned thread uses it, and only between points. */
final class CpuSpeedProbe {
    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

    /** The median of so many slices, so that an interrupt does not count. */
    private static final int SLICES = 9;

    private static final int CHAIN_STEPS = 10_000;
    private static final int WIDE_STEPS = 20_000;
    private static final int COPIES = 4;
    private static final int COPY_BYTES = 128 << 10;
    private static final int HOPS = 128;

    /** Lines differ in their way through the cache, so each slice takes another. */
    private static final int LINE_BYTES = 256;

    private static final long PATIENCE_NS = 200_000_000;

    /** With the scaling in rank.options, so many calls have the JIT finish. */
    private static final int CALLS_TO_COMPILE = 1500;

    private final byte[] from = new byte[COPY_BYTES];
    private final byte[] to = new byte[COPY_BYTES];
    private @Nullable ByteBuffer shared;
    private int turn;
    private long state = 1;

    CpuSpeedProbe() {
        ByteBuffer own = ByteBuffer.allocateDirect(LINE_BYTES);
        for (int call = 0; call < CALLS_TO_COMPILE; call++) {
            chain(40);
            wide(40);
            WORD.setVolatile(own, 0, 0);
            boolean unused = volley(own, 0, 0, 4, 1, Long.MAX_VALUE);
        }
    }

    /** Maps a file that the other rank maps too. Without one there is no hop. */
    void share(Path file) {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            shared = channel.map(FileChannel.MapMode.READ_WRITE, 0, (SLICES + 1L) * LINE_BYTES);
        } catch (IOException notShared) {
            shared = null;
        }
    }

    /** Both ranks call it at once, and one of them leads. */
    Pace read(boolean leads) {
        Double hopNs = hopNs(leads);
        return new Pace(
                medianNs(slice -> chain(CHAIN_STEPS)) / CHAIN_STEPS,
                medianNs(slice -> wide(WIDE_STEPS)) / WIDE_STEPS,
                medianNs(slice -> copy()) / (COPIES * COPY_BYTES / 1024.0),
                hopNs);
    }

    /** A rank that waits in vain gives the hop up for good, and so the other does next. */
    private @Nullable Double hopNs(boolean leads) {
        ByteBuffer lines = shared;
        if (lines == null) {
            return null;
        }
        int first = turn + (leads ? 0 : 1);
        turn += HOPS;
        long deadlineNs = System.nanoTime() + PATIENCE_NS;
        IntConsumer slice = line -> {
            if (!volley(lines, line * LINE_BYTES, first, HOPS / 2, 2, deadlineNs)) {
                shared = null;
            }
        };
        slice.accept(SLICES);
        double ns = medianNs(slice) / HOPS;
        return shared == null ? null : ns;
    }

    /** Raises a word by one each time that it holds one of our numbers. */
    private static boolean volley(ByteBuffer lines, int offset, int first, int count, int stride, long deadlineNs) {
        int expected = first;
        for (int spins = 1; expected != first + count * stride; spins++) {
            if ((int) WORD.getAcquire(lines, offset) == expected) {
                WORD.setRelease(lines, offset, expected + 1);
                expected += stride;
            } else if (spins % 65_536 == 0 && System.nanoTime() > deadlineNs) {
                return false;
            }
        }
        return true;
    }

    private void chain(int steps) {
        long value = state;
        for (int step = 0; step < steps; step++) {
            value = value * value + step;
        }
        state = value;
    }

    private void wide(int steps) {
        long a = state;
        long b = a + 1;
        long c = a + 2;
        long d = a + 3;
        long e = a + 4;
        long f = a + 5;
        for (int step = 0; step < steps; step++) {
            a += b;
            c += d;
            e += f;
            b ^= c;
            d ^= e;
            f ^= a;
            a += d;
            c += f;
            e += b;
        }
        state = a + b + c + d + e + f;
    }

    private void copy() {
        for (int copy = 0; copy < COPIES; copy++) {
            System.arraycopy(from, 0, to, 0, COPY_BYTES);
        }
    }

    private static double medianNs(IntConsumer work) {
        long[] times = new long[SLICES];
        for (int slice = 0; slice < SLICES; slice++) {
            long startNs = System.nanoTime();
            work.accept(slice);
            times[slice] = System.nanoTime() - startNs;
        }
        Arrays.sort(times);
        return Math.max(1, times[SLICES / 2]);
    }
}
