package org.linkgauge.internal.platform.gpu;

/** Copies that the GPU makes in turn while the host goes on. Its calls allocate nothing, but for {@link #newMark}. */
public final class GpuStream implements AutoCloseable {
    private static final int NON_BLOCKING = 1;
    private static final int WITHOUT_TIMING = 2;

    final long handle;
    private final Driver driver;

    GpuStream(Driver driver) {
        this.driver = driver;
        long[] created = new long[1];
        Libcuda.check("cuStreamCreate", driver.cuStreamCreate(created, NON_BLOCKING));
        handle = created[0];
    }

    public void copy(long to, long from, long bytes) {
        Libcuda.check("cuMemcpyAsync", driver.cuMemcpyAsync(to, from, bytes, handle));
    }

    /** Returns when all copies are complete on the device. */
    public void finish() {
        Libcuda.check("cuStreamSynchronize", driver.cuStreamSynchronize(handle));
    }

    /** The caller closes it. */
    public Mark newMark() {
        long[] created = new long[1];
        Libcuda.check("cuEventCreate", driver.cuEventCreate(created, WITHOUT_TIMING));
        return new Mark(created[0]);
    }

    @Override
    public void close() {
        Libcuda.check("cuStreamDestroy", driver.cuStreamDestroy_v2(handle));
    }

    /** A place in the stream: a CUDA event. */
    public final class Mark implements AutoCloseable {
        private final long event;

        private Mark(long event) {
            this.event = event;
        }

        /** Moves it behind the copies so far. */
        public void set() {
            Libcuda.check("cuEventRecord", driver.cuEventRecord(event, handle));
        }

        /** Whether the copies before it are complete on the device. */
        public boolean passed() {
            int result = driver.cuEventQuery(event);
            if (result == Driver.ERROR_NOT_READY) {
                return false;
            }
            Libcuda.check("cuEventQuery", result);
            return true;
        }

        @Override
        public void close() {
            Libcuda.check("cuEventDestroy", driver.cuEventDestroy_v2(event));
        }
    }
}
