package org.linkgauge.internal.platform.gpu;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;

/** Finds the driver's library, and puts its errors into words. */
final class Libcuda {
    static final String FILE = "libcuda.so.1";

    /** Set to {@code jna} to do without JCuda, as an Arm machine must. */
    private static final String BINDING_PROPERTY = "linkgauge.cuda";

    private static @Nullable NativeLibrary loaded;

    private Libcuda() {}

    /** JNA loads with global scope, so the NCCL adapter finds the driver's symbols too. */
    static NativeLibrary library() {
        if (loaded == null) {
            try {
                loaded = NativeLibrary.getInstance(FILE);
            } catch (UnsatisfiedLinkError e) {
                throw new RunFailure(
                        "a GPU is needed, and NVIDIA's driver library " + FILE + " is missing; install the driver, or"
                                + " name the library's folder with --env LD_LIBRARY_PATH=DIR",
                        e);
            }
        }
        return loaded;
    }

    /** JCuda has a native part for x86-64 only, and must unpack it where code may run. */
    static Driver bind() {
        NativeLibrary library = library();
        if (System.getProperty("os.arch", "").equals("amd64") && !"jna".equals(System.getProperty(BINDING_PROPERTY))) {
            try {
                return JCudaBinding.load();
            } catch (LinkageError | IOException e) {
                System.err.println("JCuda did not load, so CUDA is called through JNA.");
            }
        }
        try {
            Native.register(JnaBinding.class, library);
            return new JnaBinding();
        } catch (UnsatisfiedLinkError e) {
            throw new RunFailure("NVIDIA's driver is older than CUDA 11.2, which Linkgauge needs; update it", e);
        }
    }

    /** Makes a call that is too rare to be bound ahead, and returns its CUresult. */
    static int call(String function, Object... arguments) {
        return library().getFunction(function).invokeInt(arguments);
    }

    static void check(String call, int result) {
        if (result != Driver.SUCCESS) {
            throw new RunFailure(call + ": " + name(result));
        }
    }

    static String name(int result) {
        PointerByReference name = new PointerByReference();
        return call("cuGetErrorName", result, name) == Driver.SUCCESS
                ? name.getValue().getString(0)
                : "CUDA error " + result;
    }
}
