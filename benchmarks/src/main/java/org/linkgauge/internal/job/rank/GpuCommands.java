package org.linkgauge.internal.job.rank;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Staging;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.engine.memory.GpuBuffer;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.engine.memory.Payload;
import org.linkgauge.internal.platform.gpu.Fabric;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.gpu.GpuMemory;
import org.linkgauge.internal.transport.GpuOptions;

/** The commands of a job that has GPUs, after its links are open. */
public final class GpuCommands {
    private static final int OFFERED_BYTES = 4096;

    private static @Nullable Buffer offered;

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

    /** A rank's IMEX channels, and either the fabric memory that it offers or why it cannot. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record FabricState(
            List<String> channels, @Nullable String fault, byte[] handle, long bytes) {}

    /** Exports fabric memory, which lasts until {@link WithdrawFabric}. */
    public record OfferFabric() implements Command<FabricState> {
        @Override
        public Class<FabricState> replyType() {
            return FabricState.class;
        }

        @Override
        public FabricState execute(Rank rank) {
            try {
                GpuBuffer buffer = (GpuBuffer) MemoryKind.FABRIC.allocate(OFFERED_BYTES);
                offered = buffer;
                new Payload(rank.number(), 0).fill(buffer);
                return new FabricState(
                        Fabric.channels(),
                        null,
                        buffer.memory().handle(),
                        buffer.memory().bytes());
            } catch (RunFailure e) {
                return new FabricState(Fabric.channels(), RunFailure.explain(e), new byte[0], 0);
            }
        }
    }

    /** Why a rank could not read another's fabric memory, if it could not. */
    public record Import(@Nullable String fault) {}

    public record ImportFabric(int owner, FabricState offer) implements Command<Import> {
        @Override
        public Class<Import> replyType() {
            return Import.class;
        }

        @Override
        public Import execute(Rank rank) {
            try (GpuMemory theirs = GpuMemory.ofPeer(Gpu.current(), true, offer.handle(), offer.bytes());
                    Buffer copy = MemoryKind.PINNED.allocate(OFFERED_BYTES)) {
                Gpu.current().copyNow(copy.address(), theirs.address(), OFFERED_BYTES);
                return new Import(
                        new Payload(owner, 0).check(copy).map(Damage::describe).orElse(null));
            } catch (RunFailure e) {
                return new Import(RunFailure.explain(e));
            }
        }
    }

    public record WithdrawFabric() implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            Optional.ofNullable(offered).ifPresent(Buffer::close);
            offered = null;
        }
    }
}
