package org.linkgauge.internal.job.rank;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Staging;
import org.linkgauge.internal.platform.gpu.Fabric;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.gpu.GpuMemory;
import org.linkgauge.internal.transport.GpuOptions;

/** The commands of a job that has GPUs, after its links are open. */
public final class GpuCommands {
    private GpuCommands() {}

    /** Asks which of the job's kinds of memory a rank must stage. */
    public record Ask(Map<String, String> options) implements Command<Staging> {
        @Override
        public Class<Staging> replyType() {
            return Staging.class;
        }

        @Override
        public Staging execute(Rank rank) {
            return new Staging(GpuOptions.toStage(rank.link(), options));
        }
    }

    /** Tells a rank what all will stage. */
    public record Agree(Staging staging) implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            rank.agree(staging);
        }
    }

    /** A rank's IMEX channels, and why it cannot export fabric memory, if it cannot. */
    public record FabricState(
            List<String> channels, @Nullable String fault) {}

    public record TryFabric() implements Command<FabricState> {
        @Override
        public Class<FabricState> replyType() {
            return FabricState.class;
        }

        @Override
        public FabricState execute(Rank rank) {
            try (GpuMemory memory = GpuMemory.fabric(Gpu.current(), 1)) {
                memory.handle();
                return new FabricState(Fabric.channels(), null);
            } catch (RunFailure e) {
                return new FabricState(Fabric.channels(), RunFailure.explain(e));
            }
        }
    }
}
