package org.linkgauge.internal.transport;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.platform.gpu.Gpu;

/** What a job's options say of GPUs. They travel with the transport's options, and adapters read them too. */
public final class GpuOptions {
    /** The job's kinds of memory, with commas between. It is there only if one of them needs a GPU. */
    public static final String MEMORY = "gpu-memory";

    /** GPU numbers with commas between, which ranks take by local rank. */
    public static final String CHOICE = "gpu";

    /** There if GPU memory is to be staged even where the library takes it. */
    public static final String STAGED = "staged";

    private GpuOptions() {}

    /** The options that a job needs for its memory. */
    public static Map<String, String> of(List<MemoryPair> memories) {
        List<MemoryKind> kinds = memories.stream()
                .flatMap(pair -> Stream.of(pair.src(), pair.dst()))
                .distinct()
                .toList();
        return kinds.stream().allMatch(MemoryKind.HOST::equals)
                ? Map.of()
                : Map.of(MEMORY, kinds.stream().map(Names::of).collect(Collectors.joining(",")));
    }

    public static boolean needGpu(Transport transport, Map<String, String> options) {
        return transport.needsGpu() || options.containsKey(MEMORY);
    }

    /** Opens a rank's GPU. */
    public static Gpu open(LinkSetup setup) {
        List<Integer> asked = Stream.ofNullable(setup.options().get(CHOICE))
                .flatMap(list -> Arrays.stream(list.split(",", -1)))
                .map(Integer::valueOf)
                .toList();
        return Gpu.open(asked.isEmpty() ? null : asked.get(setup.localRank() % asked.size()), setup.localRank());
    }

    public static Stream<MemoryKind> kinds(Map<String, String> options) {
        return Arrays.stream(options.getOrDefault(MEMORY, "host").split(",", -1))
                .map(MemoryKind::parse);
    }

    /** Asks a rank's library which of the job's kinds of memory it cannot be given. */
    public static Set<MemoryKind> toStage(Link link, Map<String, String> options) {
        return kinds(options)
                .filter(kind -> (options.containsKey(STAGED)
                                && kind.onGpu()
                                && !link.stagingMemory().onGpu())
                        || !link.takes(kind))
                .collect(Collectors.toSet());
    }

    /** A rank's GPU, as the device that carries its data. */
    public static String device() {
        return "GPU " + Gpu.current().ordinal();
    }
}
