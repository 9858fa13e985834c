package org.linkgauge.internal.platform.gpu;

/**
 * The calls of CUDA's driver API that we make, under their names in {@code libcuda.so.1}. Each returns a CUresult.
 * Handles and pointers are numbers, and an array takes what the call hands back. One thread makes every call.
 */
interface Driver {
    int SUCCESS = 0;
    int ERROR_NO_DEVICE = 100;
    int ERROR_NOT_READY = 600;
    int HANDLE_BYTES = 64;

    /** How the calls reach the driver, for the record. */
    String binding();

    int cuInit(int flags);

    int cuDriverGetVersion(int[] version);

    int cuDeviceGetCount(int[] count);

    int cuDeviceGet(int[] device, int ordinal);

    int cuDeviceGetAttribute(int[] value, int attribute, int device);

    int cuDeviceGetUuid(byte[] uuid, int device);

    int cuDevicePrimaryCtxRetain(long[] context, int device);

    int cuDevicePrimaryCtxRelease_v2(int device);

    int cuCtxSetCurrent(long context);

    int cuMemGetInfo_v2(long[] free, long[] total);

    int cuMemAlloc_v2(long[] address, long bytes);

    int cuMemAllocManaged(long[] address, long bytes, int flags);

    int cuMemAllocAsync(long[] address, long bytes, long stream);

    int cuMemFree_v2(long address);

    int cuMemFreeAsync(long address, long stream);

    int cuMemHostRegister_v2(long address, long bytes, int flags);

    int cuMemHostUnregister(long address);

    int cuMemsetD8Async(long address, byte value, long bytes, long stream);

    int cuMemcpyAsync(long to, long from, long bytes, long stream);

    int cuStreamCreate(long[] stream, int flags);

    int cuStreamSynchronize(long stream);

    int cuStreamDestroy_v2(long stream);

    int cuEventCreate(long[] event, int flags);

    int cuEventRecord(long event, long stream);

    int cuEventQuery(long event);

    int cuEventDestroy_v2(long event);

    int cuIpcGetMemHandle(byte[] handle, long address);

    int cuIpcOpenMemHandle(long[] address, byte[] handle, int flags);

    int cuIpcCloseMemHandle(long address);
}
