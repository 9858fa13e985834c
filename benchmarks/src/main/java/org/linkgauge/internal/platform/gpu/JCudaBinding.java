package org.linkgauge.internal.platform.gpu;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import jcuda.NativePointerObject;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUipcMemHandle;
import jcuda.driver.CUstream;
import jcuda.driver.CUuuid;
import jcuda.driver.JCudaDriver;

/**
 * The driver through JCuda. JCuda keeps each number in a private field of an object. One object of each type is reused,
 * so that a copy allocates nothing.
 */
final class JCudaBinding implements Driver {
    private static final String TEMPORARY = "java.io.tmpdir";
    private static final VarHandle NUMBER = field(NativePointerObject.class, "nativePointer", long.class);
    private static final VarHandle IPC_BYTES = field(CUipcMemHandle.class, "reserved", byte[].class);

    private final CUdevice aDevice = new CUdevice();
    private final CUcontext aContext = new CUcontext();
    private final CUdeviceptr anAddress = new CUdeviceptr();
    private final CUdeviceptr aSource = new CUdeviceptr();
    private final CUstream aStream = new CUstream();
    private final CUevent anEvent = new CUevent();

    private JCudaBinding() {}

    /** JCuda unpacks its library under a fixed name, and would load whatever another rank or user has put there. */
    static Driver load() throws IOException {
        Path own = Files.createTempDirectory("linkgauge-jcuda");
        String usual = System.setProperty(TEMPORARY, own.toString());
        try {
            JCudaDriver.setExceptionsEnabled(false);
            return new JCudaBinding();
        } finally {
            System.setProperty(TEMPORARY, usual);
            try (Stream<Path> files = Files.walk(own)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    @Override
    public String binding() {
        return "JCuda";
    }

    @Override
    public int cuDeviceGetUuid(byte[] uuid, int device) {
        CUuuid answer = new CUuuid();
        int result = JCudaDriver.cuDeviceGetUuid(answer, set(aDevice, device));
        System.arraycopy(answer.bytes, 0, uuid, 0, uuid.length);
        return result;
    }

    @Override
    public int cuDeviceGet(int[] device, int ordinal) {
        int result = JCudaDriver.cuDeviceGet(aDevice, ordinal);
        device[0] = (int) number(aDevice);
        return result;
    }

    @Override
    public int cuIpcGetMemHandle(byte[] handle, long address) {
        CUipcMemHandle answer = new CUipcMemHandle();
        int result = JCudaDriver.cuIpcGetMemHandle(answer, set(anAddress, address));
        System.arraycopy((byte[]) IPC_BYTES.get(answer), 0, handle, 0, HANDLE_BYTES);
        return result;
    }

    @Override
    public int cuIpcOpenMemHandle(long[] address, byte[] handle, int flags) {
        CUipcMemHandle given = new CUipcMemHandle();
        IPC_BYTES.set(given, handle);
        return hand(JCudaDriver.cuIpcOpenMemHandle(anAddress, given, flags), anAddress, address);
    }

    @Override
    public int cuInit(int flags) {
        return JCudaDriver.cuInit(flags);
    }

    @Override
    public int cuDriverGetVersion(int[] version) {
        return JCudaDriver.cuDriverGetVersion(version);
    }

    @Override
    public int cuDeviceGetCount(int[] count) {
        return JCudaDriver.cuDeviceGetCount(count);
    }

    @Override
    public int cuDeviceGetAttribute(int[] value, int attribute, int device) {
        return JCudaDriver.cuDeviceGetAttribute(value, attribute, set(aDevice, device));
    }

    @Override
    public int cuDevicePrimaryCtxRetain(long[] context, int device) {
        return hand(JCudaDriver.cuDevicePrimaryCtxRetain(aContext, set(aDevice, device)), aContext, context);
    }

    @Override
    public int cuDevicePrimaryCtxRelease_v2(int device) {
        return JCudaDriver.cuDevicePrimaryCtxRelease(set(aDevice, device));
    }

    @Override
    public int cuCtxSetCurrent(long context) {
        return JCudaDriver.cuCtxSetCurrent(set(aContext, context));
    }

    @Override
    public int cuMemGetInfo_v2(long[] free, long[] total) {
        return JCudaDriver.cuMemGetInfo(free, total);
    }

    @Override
    public int cuMemAlloc_v2(long[] address, long bytes) {
        return hand(JCudaDriver.cuMemAlloc(anAddress, bytes), anAddress, address);
    }

    @Override
    public int cuMemAllocManaged(long[] address, long bytes, int flags) {
        return hand(JCudaDriver.cuMemAllocManaged(anAddress, bytes, flags), anAddress, address);
    }

    @Override
    public int cuMemAllocAsync(long[] address, long bytes, long stream) {
        return hand(JCudaDriver.cuMemAllocAsync(anAddress, bytes, set(aStream, stream)), anAddress, address);
    }

    @Override
    public int cuMemFree_v2(long address) {
        return JCudaDriver.cuMemFree(set(anAddress, address));
    }

    @Override
    public int cuMemFreeAsync(long address, long stream) {
        return JCudaDriver.cuMemFreeAsync(set(anAddress, address), set(aStream, stream));
    }

    @Override
    public int cuMemHostRegister_v2(long address, long bytes, int flags) {
        return JCudaDriver.cuMemHostRegister(set(anAddress, address), bytes, flags);
    }

    @Override
    public int cuMemHostUnregister(long address) {
        return JCudaDriver.cuMemHostUnregister(set(anAddress, address));
    }

    @Override
    public int cuMemsetD8Async(long address, byte value, long bytes, long stream) {
        return JCudaDriver.cuMemsetD8Async(set(anAddress, address), value, bytes, set(aStream, stream));
    }

    @Override
    public int cuMemcpyAsync(long to, long from, long bytes, long stream) {
        return JCudaDriver.cuMemcpyAsync(set(anAddress, to), set(aSource, from), bytes, set(aStream, stream));
    }

    @Override
    public int cuStreamCreate(long[] stream, int flags) {
        return hand(JCudaDriver.cuStreamCreate(aStream, flags), aStream, stream);
    }

    @Override
    public int cuStreamSynchronize(long stream) {
        return JCudaDriver.cuStreamSynchronize(set(aStream, stream));
    }

    @Override
    public int cuStreamDestroy_v2(long stream) {
        return JCudaDriver.cuStreamDestroy(set(aStream, stream));
    }

    @Override
    public int cuEventCreate(long[] event, int flags) {
        return hand(JCudaDriver.cuEventCreate(anEvent, flags), anEvent, event);
    }

    @Override
    public int cuEventRecord(long event, long stream) {
        return JCudaDriver.cuEventRecord(set(anEvent, event), set(aStream, stream));
    }

    @Override
    public int cuEventQuery(long event) {
        return JCudaDriver.cuEventQuery(set(anEvent, event));
    }

    @Override
    public int cuEventDestroy_v2(long event) {
        return JCudaDriver.cuEventDestroy(set(anEvent, event));
    }

    @Override
    public int cuIpcCloseMemHandle(long address) {
        return JCudaDriver.cuIpcCloseMemHandle(set(anAddress, address));
    }

    private static <T extends NativePointerObject> T set(T holder, long number) {
        NUMBER.set((NativePointerObject) holder, number);
        return holder;
    }

    private static long number(NativePointerObject holder) {
        return (long) NUMBER.get(holder);
    }

    /** Hands back what a call left in a holder, and returns the call's result. */
    private static int hand(int result, NativePointerObject holder, long[] into) {
        into[0] = number(holder);
        return result;
    }

    private static VarHandle field(Class<?> owner, String name, Class<?> type) {
        try {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JCuda has no field " + name, e);
        }
    }
}
