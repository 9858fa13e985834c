package org.linkgauge.internal.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Counts;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.job.rank.NcclTestsMethod;
import org.linkgauge.internal.transport.GpuOptions;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.adapter.NcclTransport;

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
    static final Setting<Boolean> IN_PLACE =
            Setting.toggle("in-place", "Give a collective of nccl one buffer for its input and its result.");
    static final List<Setting<?>> ALL = List.of(GPU, STAGED);

    private GpuSettings() {}

    /** Transports that are made for GPUs get device memory, and the collectives of nccl their buffers, unless others are asked for. */
    static Invocation withUsualMemory(Subcommand command, Invocation invocation) {
        boolean onlyGpus = command.settings().contains(SweepSettings.MEMORY)
                && invocation.get(LaunchSettings.TRANSPORT).stream().allMatch(Transport::needsGpu);
        Invocation placed = onlyGpus && !invocation.has(SweepSettings.MEMORY)
                ? invocation.with(SweepSettings.MEMORY, "device")
                : invocation;
        boolean rotating = command.settings().contains(IN_PLACE)
                && !placed.has(BufferSettings.BUFFERS)
                && placed.get(LaunchSettings.TRANSPORT).stream().anyMatch(NcclTransport.class::isInstance)
                && placed.get(SweepSettings.PATTERN).stream().anyMatch(Pattern::collective);
        return rotating ? placed.with(BufferSettings.BUFFERS, BufferSettings.AUTO) : placed;
    }

    /** Whether collectives are done in place. That is refused if no point could be, and skips the points that cannot. */
    static boolean inPlace(Invocation invocation) {
        if (!invocation.get(IN_PLACE)) {
            return false;
        }
        List<Optional<String>> lacks = new ArrayList<>();
        for (Transport transport : invocation.get(LaunchSettings.TRANSPORT)) {
            for (Pattern pattern : invocation.get(SweepSettings.PATTERN)) {
                invocation
                        .get(SweepSettings.MEMORY)
                        .forEach(memory -> lacks.add(NcclTestsMethod.lackInPlace(transport.name(), pattern, memory)));
            }
        }
        if (lacks.stream().allMatch(Optional::isPresent)) {
            throw new UsageException(lacks.get(0).orElseThrow());
        }
        return true;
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
