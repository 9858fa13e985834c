package org.linkgauge.internal.analysis.compare;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Source;

/** What has changed in how we measure, between the versions that made two sides. */
public final class MethodChanges {
    private MethodChanges() {}

    public static Optional<String> between(List<Source> base, List<Source> changed) {
        List<Source> ofNccl = Stream.concat(base.stream(), changed.stream())
                .filter(source -> source.ours()
                        && source.points().stream()
                                .map(Point::key)
                                .anyMatch(key -> key.transport().equals("nccl")
                                        && key.info().collective()))
                .toList();
        return ofNccl.stream()
                .filter(old -> old.result().format() == 1)
                .filter(old ->
                        ofNccl.stream().anyMatch(source -> source.result().format() > 1))
                .findFirst()
                .map(old -> old.name() + " is from before the collectives of nccl followed nccl-tests, which queues 20"
                        + " operations, rotates their buffers, and rounds each rank's part to 16 bytes; --window "
                        + old.result().plan().getOrDefault("window", "1") + " --buffers "
                        + old.result().plan().getOrDefault("buffers", "1")
                        + " gives the old measurement, except at sizes that are now rounded, and for a window of"
                        + " all-to-alls, which was one NCCL group");
    }
}
