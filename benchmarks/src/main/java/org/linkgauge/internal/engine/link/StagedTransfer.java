package org.linkgauge.internal.engine.link;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.platform.gpu.GpuStream;

/**
 * Messages in a pipeline of pieces. A piece leaves as soon as it is copied to the stand-in, and is copied on as soon as
 * it has arrived there. Every message is copied, also where the messages of a window share one place.
 */
final class StagedTransfer implements Transfer {
    private static final long SHORTEST_PIECE = 256 << 10;

    /** Libraries limit the messages in flight. Up to twice as many pieces come of uneven cuts. */
    private static final long USUAL_PIECES = 128;

    private final StagedLink owner;
    private final Messages messages;
    private final boolean sending;
    private final Buffer standIn;
    private final Messages[] pieces;
    private final Transfer[] transfers;

    /** Null at an end whose own memory needs no staging. */
    private final @Nullable Copier copier;

    private int finished;

    StagedTransfer(StagedLink owner, Link link, Messages messages, Buffer standIn) {
        this.owner = owner;
        this.messages = messages;
        this.standIn = standIn;
        sending = messages.direction() == Messages.Direction.SEND;
        pieces = cut(messages, standIn).toArray(Messages[]::new);
        copier = standIn.equals(messages.buffer()) || messages.size() == 0 ? null : owner.copier();
        if (copier != null && sending) {
            copier.mark(pieces.length - 1);
        }
        List<Transfer> prepared = new ArrayList<>();
        try {
            Arrays.stream(pieces).map(link::prepare).forEach(prepared::add);
        } catch (RunFailure e) {
            prepared.forEach(Transfer::close);
            throw e;
        }
        transfers = prepared.toArray(Transfer[]::new);
    }

    /** Runs of short messages, or parts of long ones. It depends on size and count alone, so both ends agree. */
    static List<Messages> cut(Messages all, Buffer buffer) {
        long pieceBytes = Math.max(SHORTEST_PIECE, Long.highestOneBit(all.size() * all.count() / USUAL_PIECES) * 2);
        int run = (int) Math.max(1, Math.min(all.count(), pieceBytes / Math.max(1, all.size())));
        List<Messages> pieces = new ArrayList<>();
        for (int first = 0; first < all.count(); first += run) {
            for (long within = 0; within == 0 || within < all.size(); within += pieceBytes) {
                pieces.add(new Messages(
                        all.direction(),
                        all.peer(),
                        buffer,
                        all.offset() + first * all.stride() + within,
                        Math.min(pieceBytes, all.size() - within),
                        all.stride(),
                        Math.min(run, all.count() - first)));
            }
        }
        return pieces;
    }

    @Override
    public void post() {
        finished = 0;
        Copier sender = sending ? copier : null;
        for (int piece = 0; sender != null && piece < pieces.length; piece++) {
            copy(sender.outward, pieces[piece]);
            sender.mark(piece).set();
        }
        for (int piece = 0; piece < pieces.length; piece++) {
            while (sender != null && !sender.mark(piece).passed()) {
                Thread.onSpinWait();
            }
            transfers[piece].post();
        }
        if (!sending && copier != null) {
            owner.arriving().add(this);
        }
    }

    @Override
    public void await() {
        while (finished < pieces.length) {
            transfers[finished].await();
            finishPiece();
            // In two-way traffic the other direction's pipeline must move too.
            for (int other = 0;
                    finished < pieces.length && other < owner.arriving().size();
                    other++) {
                owner.arriving().get(other).advance();
            }
        }
        end();
    }

    @Override
    public boolean test() {
        advance();
        if (finished < pieces.length) {
            return false;
        }
        end();
        return true;
    }

    @Override
    public void close() {
        Arrays.stream(transfers).forEach(Transfer::close);
        owner.closed();
    }

    private void advance() {
        while (finished < pieces.length && transfers[finished].test()) {
            finishPiece();
        }
    }

    private void finishPiece() {
        if (!sending && copier != null) {
            copy(copier.inward, pieces[finished]);
        }
        finished++;
    }

    private void end() {
        if (!sending && copier != null) {
            owner.arriving().remove(this);
            copier.inward.finish();
        }
    }

    private void copy(GpuStream stream, Messages piece) {
        long toOwn = messages.buffer().address() - standIn.address();
        for (int i = 0; i < piece.count(); i++) {
            long there = piece.address(i);
            stream.copy(sending ? there : there + toOwn, sending ? there + toOwn : there, piece.size());
        }
    }
}
