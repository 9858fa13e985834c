package org.linkgauge.internal.transport.adapter;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.host.Libc;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.LinkSetup;

/**
 * One of our native libraries, which wraps one communication library.
 *
 * @param name its name in {@code native/build}
 * @param packages the Debian packages that it needs
 */
record Adapter(String name, String packages) {
    /**
     * These libraries take SIGSEGV and other signals as they load, and HotSpot needs those in normal running. The
     * values overrule the user's, since the JVM would crash at some later null check. PSM2 would also pin the rank anew.
     */
    private static final Map<String, String> SWITCHES = Map.of(
            "OMPI_MCA_opal_signal",
            "",
            "UCX_ERROR_SIGNALS",
            "",
            "UCX_DEBUG_SIGNO",
            "0",
            "IPATH_NO_BACKTRACE",
            "1",
            "HFI_NO_CPUAFFINITY",
            "1");

    /**
     * For a rank with a GPU, unless the user has set them. UCX's cache knows only allocations that it has intercepted,
     * and takes others for the host's. PSM2 is off until asked. The mlx5 driver would copy short messages with the CPU.
     */
    private static final Map<String, String> GPU_DEFAULTS =
            Map.of("UCX_MEMTYPE_CACHE", "n", "PSM2_CUDA", "1", "MLX5_SCATTER_TO_CQE", "0");

    void requireBuilt() {
        if (!Files.exists(Installation.nativeLibrary(name))) {
            throw new RunFailure("the " + name
                    + " adapter is not built, because the build found no C compiler or no headers for it; install gcc "
                    + packages + ", then run linkgauge build-adapters");
        }
    }

    /** Opens an adapter that is linked to its library, and describes library, protocol and device on a line each. */
    NativeLink open(LinkSetup setup, Map<String, String> options) {
        return open(List.of(), setup, options, Adapter::carrier);
    }

    static Carrier carrier(String description) {
        List<String> lines = description.lines().toList();
        return new Carrier(
                lines.get(0), lines.size() > 1 ? lines.get(1) : null, lines.size() > 2 ? lines.get(2) : null);
    }

    /**
     * Loads the adapter, and opens a link through it.
     *
     * @param libraries files to try in turn for the library that the adapter is not linked to, if any
     * @param options for the adapter, beside the job's own, which they overrule
     * @param describer makes sense of the adapter's description
     */
    NativeLink open(
            List<String> libraries, LinkSetup setup, Map<String, String> options, Function<String, Carrier> describer) {
        requireBuilt();
        SWITCHES.forEach((variable, value) -> Libc.setenv(variable, value, 1));
        Libc.unsetenv("HFI_BACKTRACE");
        Map<String, String> all = new HashMap<>(setup.options());
        all.putAll(options);
        if (all.containsKey(GpuOptions.MEMORY)) {
            GPU_DEFAULTS.forEach((variable, value) -> Libc.setenv(variable, value, 0));
            all.put("gpu-ordinal", Integer.toString(Gpu.current().ordinal()));
        }
        try {
            System.load(Installation.nativeLibrary("bridge").toString());
        } catch (UnsatisfiedLinkError e) {
            throw new RunFailure(e.getMessage() + "; run 'linkgauge build-adapters' here, with a JDK in JAVA_HOME", e);
        }
        if (!libraries.isEmpty()) {
            loadAny(libraries);
        }
        long adapter = loadAny(List.of(Installation.nativeLibrary(name).toString()));
        byte[][] words = all.entrySet().stream()
                .flatMap(option -> Stream.of(option.getKey(), option.getValue()))
                .map(word -> word.getBytes(StandardCharsets.UTF_8))
                .toArray(byte[][]::new);
        return new NativeLink(Bridge.open(adapter, setup.rank(), setup.ranks(), words), describer);
    }

    private long loadAny(List<String> files) {
        List<String> faults = new ArrayList<>();
        for (String file : files) {
            try {
                return Bridge.load(file.getBytes(StandardCharsets.UTF_8));
            } catch (RunFailure e) {
                faults.add(RunFailure.explain(e));
            }
        }
        throw new RunFailure("cannot load a library for " + name + " (" + String.join("; ", faults) + "); install "
                + packages + ", or name its folder with --env LD_LIBRARY_PATH=DIR");
    }
}
