package org.linkgauge.internal.transport.adapter;

import com.sun.jna.NativeLibrary;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Libc;

/**
 * HPE's MPICH, which has no mpirun of its own.
 *
 * @param prefix what its module sets CRAY_MPICH_DIR to, as {@code /opt/cray/pe/mpich/8.1.28/ofi/gnu/12.3}
 */
record CrayMpich(Path prefix) {
    private static final String GPU_SUPPORT = "MPICH_GPU_SUPPORT_ENABLED";

    /** JNA unloads a library that nothing refers to. */
    private static final List<NativeLibrary> LOADED = new ArrayList<>();

    static Optional<CrayMpich> at(String prefix) {
        return Optional.of(new CrayMpich(Path.of(prefix).toAbsolutePath().normalize()))
                .filter(cray -> Files.exists(cray.library()));
    }

    /** The library under the name that MPICH's interface has; those in lib are named for the compiler. */
    Path library() {
        return prefix.resolve("lib-abi-mpich/libmpi.so.12");
    }

    /** Does what Cray's compiler wrappers would have done, before the library loads. Returns options for the adapter. */
    Map<String, String> prepare(boolean gpuMemory, Map<String, String> environment) {
        // Cray's PMI may fork as it is loaded, which a JVM does not survive.
        Libc.setenv("PMI_NO_FORK", "1", 0);
        Optional<Path> layer = gpuMemory ? gpuLayer(environment) : Optional.empty();
        try {
            layer.ifPresent(file -> LOADED.add(NativeLibrary.getInstance(file.toString())));
        } catch (UnsatisfiedLinkError e) {
            throw new RunFailure(
                    "cannot load Cray's GPU layer ("
                            + String.valueOf(e.getMessage()).replace('\n', ' ')
                            + "); load the site's CUDA module, or set " + GPU_SUPPORT + "=0 to stage through the host",
                    e);
        }
        // Sites switch this on for all, and MPI_Init then aborts unless the layer is there.
        String support = layer.isPresent() ? "1" : "0";
        Libc.setenv(GPU_SUPPORT, support, 1);
        return Map.of("knows-cuda", support);
    }

    /** The GPU transport layer, unless the user has switched it off. All compilers' builds of a version share it. */
    private Optional<Path> gpuLayer(Map<String, String> environment) {
        return Optional.of(prefix.resolve("../../../gtl/lib/libmpi_gtl_cuda.so").normalize())
                .filter(file -> Files.exists(file) && !"0".equals(environment.get(GPU_SUPPORT)));
    }
}
