package org.linkgauge.internal.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Proc;

/** What a test needs from the machine. If it is missing, a strict run fails, and any other lists the test as left out. */
public final class Needs {
    private Needs() {}

    public static void that(boolean present, String what) {
        if (Boolean.getBoolean("linkgauge.test.strict")) {
            assertThat(present).as("needs " + what).isTrue();
        }
        Assumptions.assumeTrue(present, "needs " + what);
    }

    /** Whether to run what would take CI too long. */
    public static boolean byHand() {
        return System.getenv("LINKGAUGE_BY_HAND") != null;
    }

    public static void program(String name, String debianPackage) {
        that(
                Host.which(name).isPresent() || Files.isExecutable(Path.of("/usr/sbin", name)),
                name + " (package " + debianPackage + ")");
    }

    public static void adapter(String name) {
        Assumptions.assumeFalse(
                name.equals("nccl") && Boolean.getBoolean("linkgauge.test.withoutGpuHeaders"),
                "needs cuda.h, nccl.h and nvml.h: install micromamba or NVIDIA's packages, and run scripts/gpu-headers");
        that(isBuilt(name), "the " + name + " adapter (see scripts/test)");
    }

    /** For Portals, which no distribution has, so that even a strict run does without it. */
    public static boolean isBuilt(String adapter) {
        return Files.exists(Program.TARGET.resolve("native/liblinkgauge-" + adapter + ".so"));
    }

    /** Root, for the mount namespace of scripts/psm2-loopback. */
    public static void psm2() {
        adapter("psm2");
        root();
    }

    public static void mpi(String abi) {
        adapter(abi);
        program("mpirun." + abi, abi.equals("mpich") ? "mpich" : "openmpi-bin");
    }

    /** The prefix of conda-forge's {@code openmpi} or {@code mpich}, which has a newer UCX too. */
    public static Path newer(String abi) {
        String what = "conda-forge's " + abi + ": install micromamba, and run scripts/newer-libraries";
        Path prefix = Path.of("/var/cache/linkgauge", abi);
        Assumptions.assumeFalse(Boolean.getBoolean("linkgauge.test.withoutNewerLibraries"), "needs " + what);
        that(Files.exists(prefix.resolve("installed")), what);
        adapter(abi);
        return prefix;
    }

    public static void root() {
        that(Proc.field("/proc/self/status", "Uid").orElseThrow().startsWith("0\t"), "root");
    }
}
