package org.linkgauge.internal.transport.cuda;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.gpu.GpuMemory;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.transport.GpuOptions;

/** A rank's end of the {@code cuda} transport. Waiting for one transfer serves all peers. */
final class CudaLink implements Link {
    private final boolean severalHosts;
    private final Map<Integer, Inboxes> offered = new HashMap<>();
    private final Map<Integer, CudaPeer> byPeer = new HashMap<>();
    private CudaPeer[] peers = {};
    private @Nullable RunFailure idleFault;
    private boolean shared;
    private long activity;

    /** Where a peer may leave notes. Which of the two it takes shows only when its own address comes. */
    private record Inboxes(SharedMailbox.Inbox onHost, FabricMailbox.@Nullable Inbox onFabric) {}

    /** The same in the form that travels. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Address(String networkId, String file, byte[] fabricHandle, long fabricBytes) {}

    CudaLink(boolean severalHosts) {
        this.severalHosts = severalHosts;
    }

    @Override
    public byte[] address(int peer) {
        Inboxes own = offered.computeIfAbsent(
                peer,
                unused ->
                        new Inboxes(SharedMailbox.Inbox.create(), severalHosts ? FabricMailbox.Inbox.create() : null));
        FabricMailbox.Inbox onFabric = own.onFabric();
        Address address = new Address(
                Host.networkId(),
                own.onHost().file().toString(),
                onFabric == null ? new byte[0] : onFabric.memory().handle(),
                onFabric == null ? 0 : onFabric.memory().bytes());
        return Json.pretty(address).getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public void connect(Map<Integer, byte[]> addresses) {
        addresses.forEach((peer, bytes) -> byPeer.put(peer, new CudaPeer(this, peer, mailbox(peer, bytes))));
        peers = byPeer.values().toArray(CudaPeer[]::new);
    }

    private Mailbox mailbox(int peer, byte[] bytes) {
        Inboxes own = requireNonNull(offered.get(peer));
        try {
            Address theirs = Json.MAPPER.readValue(bytes, Address.class);
            if (theirs.networkId().equals(Host.networkId())) {
                return new SharedMailbox(own.onHost(), Path.of(theirs.file()));
            }
            own.onHost().unlink();
            return new FabricMailbox(
                    requireNonNull(own.onFabric()),
                    GpuMemory.ofPeer(Gpu.current(), true, theirs.fabricHandle(), theirs.fabricBytes()));
        } catch (IOException e) {
            throw new RunFailure("cannot share memory with rank " + peer + ": " + RunFailure.explain(e), e);
        }
    }

    /** Fabric memory lives on while a peer has it mapped, so the two ends need no order. */
    @Override
    public void disconnect() {
        byPeer.values().forEach(CudaPeer::close);
        byPeer.clear();
        peers = new CudaPeer[0];
        for (Inboxes own : offered.values()) {
            own.onHost().unlink();
            Stream.ofNullable(own.onFabric()).forEach(inbox -> inbox.memory().close());
        }
        offered.clear();
    }

    @Override
    public boolean takes(MemoryKind kind) {
        return kind == MemoryKind.FABRIC || kind == stagingMemory();
    }

    @Override
    public MemoryKind stagingMemory() {
        return severalHosts ? MemoryKind.FABRIC : MemoryKind.DEVICE;
    }

    @Override
    public Transfer prepare(Messages messages) {
        return requireNonNull(byPeer.get(messages.peer())).prepare(messages);
    }

    @Override
    public void giveWay(boolean sharedCore) {
        shared = sharedCore;
    }

    /** No command is running that a fault could end, so it is kept for the next. */
    @Override
    public void progress() {
        try {
            poll();
        } catch (RunFailure e) {
            idleFault = e;
        }
    }

    @Override
    public long activity() {
        return activity;
    }

    @Override
    public Carrier carrier(int peer) {
        return new Carrier(
                "CUDA driver " + Gpu.current().cudaVersion(),
                requireNonNull(byPeer.get(peer)).protocol(),
                GpuOptions.device());
    }

    @Override
    public void close() {
        disconnect();
    }

    void poll() {
        if (idleFault != null) {
            throw idleFault;
        }
        for (CudaPeer peer : peers) {
            peer.poll();
        }
    }

    /** Between two polls of a wait. */
    @SuppressWarnings("ThreadPriorityCheck") // The peer on this core must run, and a sleep would add to the time.
    void relax() {
        if (shared) {
            Thread.yield();
        }
    }

    void moved() {
        activity++;
    }
}
