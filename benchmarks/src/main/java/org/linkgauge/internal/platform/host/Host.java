package org.linkgauge.internal.platform.host;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** This machine's identity and provenance. */
public final class Host {
    private static final List<String> RELEVANT_PREFIXES = List.of(
            "UCX_",
            "OMPI_MCA_",
            "MPICH_",
            "MPIR_CVAR_",
            "I_MPI_",
            "FI_",
            "PSM2_",
            "PTL_",
            "NCCL_",
            "CUDA_",
            "LD_LIBRARY_PATH",
            "LD_PRELOAD",
            "JAVA_TOOL_OPTIONS",
            "SLURM_JOB_ID",
            "SLURM_CPU_BIND");

    /** What mpirun sets for its own use: job keys, addresses and session folders. */
    private static final List<String> PRIVATE_PREFIXES =
            List.of("OMPI_MCA_orte_", "OMPI_MCA_ess", "OMPI_MCA_initial_wdir", "OMPI_MCA_shmem_RUNTIME");

    private static final String NAME = Objects.requireNonNullElse(System.getenv("SLURMD_NODENAME"), kernelName());

    private Host() {}

    public static String name() {
        return NAME;
    }

    /** Equal for processes that share cores and memory, whatever their containers or host names. */
    public static String machineId() {
        return Proc.read("/proc/sys/kernel/random/boot_id").orElseGet(Host::kernelName);
    }

    /** Equal for processes that share a loopback interface. */
    public static String networkId() {
        return machineId() + "/" + Proc.link("/proc/self/ns/net").orElse("");
    }

    /** The memory that can be had without swapping, within this process's control group, if it has a limit. */
    public static long availableBytes() {
        long available = Proc.field("/proc/meminfo", "MemAvailable")
                .map(kib -> Long.parseLong(kib.replace("kB", "").strip()) * 1024)
                .orElse(Long.MAX_VALUE);
        String group = Proc.field("/proc/self/cgroup", "0")
                .map(path -> path.substring(1))
                .orElse("/");
        for (Path level = Path.of(group); level != null; level = level.getParent()) {
            String limit = Proc.read("/sys/fs/cgroup" + level + "/memory.max").orElse("max");
            available = limit.equals("max") ? available : Math.min(available, Long.parseLong(limit));
        }
        return available;
    }

    public static Map<String, String> facts() {
        Map<String, String> facts = new TreeMap<>(Drivers.facts("/sys"));
        facts.put("host_name", name());
        facts.put("jvm", System.getProperty("java.home") + "/bin/java");
        facts.put("jdk", System.getProperty("java.version"));
        facts.put("vm_name", System.getProperty("java.vm.name"));
        facts.put("vm_version", System.getProperty("java.vm.version"));
        facts.put("kernel", System.getProperty("os.version"));
        facts.put("architecture", System.getProperty("os.arch"));
        facts.put("allowed_cpus", Cpu.allowedList());
        memoryPolicy().ifPresent(policy -> facts.put("memory_policy", policy));
        Proc.field("/proc/cpuinfo", "model name").ifPresent(model -> facts.put("processor", model));
        Map.of(
                        "clock_source", "/sys/devices/system/clocksource/clocksource0/current_clocksource",
                        "cpu_governor", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor",
                        "huge_pages", "/sys/kernel/mm/transparent_hugepage/enabled",
                        "tcp_congestion_control", "/proc/sys/net/ipv4/tcp_congestion_control")
                .forEach((name, file) -> Proc.read(file).ifPresent(value -> facts.put(name, value)));
        return facts;
    }

    /** The variables that steer communication libraries, and those named. */
    public static Map<String, String> environment(Collection<String> named) {
        Map<String, String> variables = new TreeMap<>(System.getenv());
        variables.keySet().removeIf(name -> !named.contains(name) && !steersLibraries(name));
        return variables;
    }

    /** Whether a variable is one of those that every record keeps. */
    public static boolean steersLibraries(String name) {
        return RELEVANT_PREFIXES.stream().anyMatch(name::startsWith)
                && PRIVATE_PREFIXES.stream().noneMatch(name::startsWith);
    }

    /** Finds a program on PATH. */
    public static Optional<Path> which(String program) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(":", -1))
                .map(folder -> Path.of(folder).resolve(program).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** One that numactl or Slurm has set, and that may so keep buffers off their core's node. */
    private static Optional<String> memoryPolicy() {
        try (Stream<String> regions =
                Files.lines(Path.of("/proc/thread-self/numa_maps"), StandardCharsets.ISO_8859_1)) {
            return regions.findFirst().map(line -> line.split(" ", 3)[1]).filter(policy -> !policy.equals("default"));
        } catch (IOException withoutNuma) {
            return Optional.empty();
        }
    }

    private static String kernelName() {
        return Proc.read("/proc/sys/kernel/hostname").orElse("localhost");
    }
}
