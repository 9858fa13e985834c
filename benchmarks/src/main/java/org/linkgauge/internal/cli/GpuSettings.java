package org.linkgauge.internal.cli;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Counts;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.Transport;

/** The options that say which GPU a rank takes, and how its memory reaches the library. */
final class GpuSettings {
    static final Setting<List<Integer>> GPU = Setting.list(
            GpuOptions.CHOICE,
            "LIST",
            "GPU, counted within CUDA_VISIBLE_DEVICES: one, or a list taken by local rank. Default: each in turn.",
            text -> Arrays.stream(text.split(",", -1))
                    .map(number -> Counts.parse(number, 0, 1023))
                    .toList());
    static final Setting<Boolean> STAGED =
            Setting.toggle(GpuOptions.STAGED, "Copy GPU memory through the host even if the library could take it.");
    static final List<Setting<?>> ALL = List.of(GPU, STAGED);

    private GpuSettings() {}

    /** Transports that are made for GPUs get device memory, unless other memory is asked for. */
    static Invocation withUsualMemory(Subcommand command, Invocation invocation) {
        boolean onlyGpus = command.settings().contains(SweepSettings.MEMORY)
                && invocation.get(LaunchSettings.TRANSPORT).stream().allMatch(Transport::needsGpu);
        return onlyGpus && !invocation.has(SweepSettings.MEMORY)
                ? invocation.with(SweepSettings.MEMORY, "device")
                : invocation;
    }

    /** Adds them to a job's options, and refuses what none of its transports could do. */
    static void addOptions(Invocation invocation, List<Transport> transports, Map<String, String> options) {
        options.putAll(GpuOptions.of(invocation.get(SweepSettings.MEMORY)));
        if (invocation.has(GPU)) {
            if (transports.stream().noneMatch(transport -> GpuOptions.needGpu(transport, options))) {
                throw new UsageException("--gpu has no use with host memory; add --memory device, or leave it out");
            }
            options.put(
                    GPU.name(),
                    invocation.all(GPU).stream().map(String::valueOf).collect(Collectors.joining(",")));
        }
        if (invocation.get(STAGED)) {
            if (invocation.get(SweepSettings.MEMORY).stream()
                            .noneMatch(pair -> pair.src().onGpu() || pair.dst().onGpu())
                    || transports.stream().allMatch(Transport::needsGpu)) {
                throw new UsageException(
                        "--staged is for GPU memory on a transport other than cuda and nccl; leave it out");
            }
            options.put(STAGED.name(), "yes");
        }
        List<Pattern> patterns = invocation.get(SweepSettings.PATTERN);
        for (Pattern pattern : patterns) {
            if (pattern.info().ofLibrary()
                    && transports.stream()
                            .allMatch(transport ->
                                    transport.lackOf(pattern.info()).isPresent())) {
                throw new UsageException(
                        transports.get(0).lackOf(pattern.info()).orElseThrow());
            }
        }
    }
}
