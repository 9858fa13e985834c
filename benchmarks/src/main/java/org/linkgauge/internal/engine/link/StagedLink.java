package org.linkgauge.internal.engine.link;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.MemoryKind;

/**
 * A rank's link for one point, with memory that its library cannot take. Each such buffer has a stand-in of the same
 * size, in memory that the library can. Connections remain the business of the rank's own link.
 */
final class StagedLink implements Link {
    private final Link link;
    private final Set<MemoryKind> staged;
    private final IdentityHashMap<Buffer, Buffer> standIns = new IdentityHashMap<>();
    private final List<StagedTransfer> arriving = new ArrayList<>();
    private @Nullable Copier copier;
    private int openTransfers;

    StagedLink(Link link, Set<MemoryKind> staged) {
        this.link = link;
        this.staged = staged;
    }

    @Override
    public Transfer prepare(Messages messages) {
        if (messages.direction() != Messages.Direction.SEND && messages.direction() != Messages.Direction.RECEIVE) {
            throw new RunFailure("this memory is staged, and a staged write or read would not be one-sided");
        }
        return opened(() -> new StagedTransfer(this, link, messages, standIn(messages.buffer())));
    }

    @Override
    public Transfer prepare(Collective collective) {
        return Stream.of(collective.input(), collective.output())
                        .anyMatch(buffer -> buffer.size() > 0 && staged.contains(buffer.kind()))
                ? opened(() -> new StagedCollective(this, link, collective))
                : link.prepare(collective);
    }

    /** The buffer that the library is given: this one, unless it is staged. */
    Buffer standIn(Buffer buffer) {
        if (!staged.contains(buffer.kind())) {
            return buffer;
        }
        return standIns.computeIfAbsent(buffer, unused -> {
            MemoryKind kind = buffer.size() == 0 ? MemoryKind.HOST : link.stagingMemory();
            if (buffer.size() > kind.availableBytes()) {
                throw new RunFailure("staging needs " + buffer.size() + " bytes of " + Names.of(kind) + " memory, and "
                        + kind.availableBytes() + " are free");
            }
            return kind.allocate(buffer.size());
        });
    }

    Copier copier() {
        if (copier == null) {
            copier = new Copier();
        }
        return copier;
    }

    /** The receives that are posted and not complete. */
    List<StagedTransfer> arriving() {
        return arriving;
    }

    /** Once the last transfer is closed, nothing of the point is left. */
    void closed() {
        if (--openTransfers == 0) {
            if (copier != null) {
                copier.close();
                copier = null;
            }
            standIns.values().forEach(Buffer::close);
            standIns.clear();
            arriving.clear();
        }
    }

    private Transfer opened(Supplier<Transfer> preparer) {
        openTransfers++;
        try {
            return preparer.get();
        } catch (RunFailure e) {
            closed();
            throw e;
        }
    }

    @Override
    public byte[] address(int peer) {
        return link.address(peer);
    }

    @Override
    public void connect(Map<Integer, byte[]> addresses) {
        link.connect(addresses);
    }

    @Override
    public void disconnect() {
        link.disconnect();
    }

    @Override
    public boolean abandon() {
        return link.abandon();
    }

    @Override
    public void recover() {
        link.recover();
    }

    @Override
    public void giveWay(boolean shared) {
        link.giveWay(shared);
    }

    @Override
    public boolean needsProgress() {
        return link.needsProgress();
    }

    @Override
    public void progress() {
        link.progress();
    }

    @Override
    public long activity() {
        return link.activity();
    }

    @Override
    public Carrier carrier(int peer) {
        return link.carrier(peer);
    }

    @Override
    public void close() {
        link.close();
    }
}
