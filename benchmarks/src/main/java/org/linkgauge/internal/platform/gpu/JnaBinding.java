package org.linkgauge.internal.platform.gpu;

import com.sun.jna.Structure;

/** The driver through JNA's direct mapping, for machines that JCuda has no build for. */
final class JnaBinding implements Driver {
    /** A CUipcMemHandle, which C passes by value. */
    @Structure.FieldOrder("reserved")
    public static final class IpcHandle extends Structure implements Structure.ByValue {
        public byte[] reserved = new byte[HANDLE_BYTES];
    }

    @Override
    public String binding() {
        return "JNA";
    }

    @Override
    public int cuIpcOpenMemHandle(long[] address, byte[] handle, int flags) {
        IpcHandle byValue = new IpcHandle();
        byValue.reserved = handle.clone();
        return Libcuda.call("cuIpcOpenMemHandle_v2", address, byValue, flags);
    }

    @Override
    public native int cuInit(int flags);

    @Override
    public native int cuDriverGetVersion(int[] version);

    @Override
    public native int cuDeviceGetCount(int[] count);

    @Override
    public native int cuDeviceGet(int[] device, int ordinal);

    @Override
    public native int cuDeviceGetAttribute(int[] value, int attribute, int device);

    @Override
    public native int cuDeviceGetUuid(byte[] uuid, int device);

    @Override
    public native int cuDevicePrimaryCtxRetain(long[] context, int device);

    @Override
    public native int cuDevicePrimaryCtxRelease_v2(int device);

    @Override
    public native int cuCtxSetCurrent(long context);

    @Override
    public native int cuMemGetInfo_v2(long[] free, long[] total);

    @Override
    public native int cuMemAlloc_v2(long[] address, long bytes);

    @Override
    public native int cuMemAllocManaged(long[] address, long bytes, int flags);

    @Override
    public native int cuMemAllocAsync(long[] address, long bytes, long stream);

    @Override
    public native int cuMemFree_v2(long address);

    @Override
    public native int cuMemFreeAsync(long address, long stream);

    @Override
    public native int cuMemHostRegister_v2(long address, long bytes, int flags);

    @Override
    public native int cuMemHostUnregister(long address);

    @Override
    public native int cuMemsetD8Async(long address, byte value, long bytes, long stream);

    @Override
    public native int cuMemcpyAsync(long to, long from, long bytes, long stream);

    @Override
    public native int cuStreamCreate(long[] stream, int flags);

    @Override
    public native int cuStreamSynchronize(long stream);

    @Override
    public native int cuStreamDestroy_v2(long stream);

    @Override
    public native int cuEventCreate(long[] event, int flags);

    @Override
    public native int cuEventRecord(long event, long stream);

    @Override
    public native int cuEventQuery(long event);

    @Override
    public native int cuEventDestroy_v2(long event);

    @Override
    public native int cuIpcGetMemHandle(byte[] handle, long address);

    @Override
    public native int cuIpcCloseMemHandle(long address);
}
