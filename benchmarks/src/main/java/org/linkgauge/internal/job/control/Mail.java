package org.linkgauge.internal.job.control;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/**
 * Delivers a node's letters once and in order, whichever connections fail on their way. A letter is kept until its
 * receiver confirms it, which the next letter back usually does. Its node's lock guards it.
 */
final class Mail {
    /** A receipt waits for one or two ticks, in case that a letter can take it. */
    private static final int RECEIPT_TICKS = 2;

    private static final int RESEND_TICKS = 4;
    private static final int MOST_RESEND_TICKS = 4 * RESEND_TICKS;

    private final Node node;
    private final Map<Integer, Peer> peers = new HashMap<>();
    private final Set<Peer> unsettled = new LinkedHashSet<>();

    private static final class Peer {
        private final int number;
        private final Queue<Letter> unconfirmed = new ArrayDeque<>(2);
        private final Map<Integer, Letter> early = new HashMap<>(2);
        private int sent;
        private int received;
        private int ticksToReceipt;
        private int ticksWaited;
        private int patienceTicks = RESEND_TICKS;

        Peer(int number) {
            this.number = number;
        }
    }

    Mail(Node node) {
        this.node = node;
    }

    /** The serial that the next letter to a node will have. */
    int nextSerial(int to) {
        return peer(to).sent + 1;
    }

    void send(int to, byte kind, int about, byte[] body) {
        Peer peer = peer(to);
        Letter letter = new Letter(kind, node.number(), to, ++peer.sent, peer.received, about, body);
        peer.unconfirmed.add(letter);
        peer.ticksToReceipt = 0;
        unsettled.add(peer);
        node.route(letter.frame(), null);
    }

    void receive(Letter letter) {
        Peer peer = peer(letter.from());
        while (!peer.unconfirmed.isEmpty() && peer.unconfirmed.element().serial() <= letter.received()) {
            peer.unconfirmed.remove();
            peer.ticksWaited = 0;
            peer.patienceTicks = RESEND_TICKS;
        }
        if (letter.kind() == Letter.RECEIPT) {
            return;
        }
        peer.ticksToReceipt = peer.ticksToReceipt > 0 ? peer.ticksToReceipt : RECEIPT_TICKS;
        unsettled.add(peer);
        if (letter.serial() > peer.received) {
            peer.early.put(letter.serial(), letter);
        }
        while (peer.early.containsKey(peer.received + 1)) {
            node.deliver(requireNonNull(peer.early.remove(++peer.received)));
        }
    }

    /** Sends a receipt now, if one is owed. */
    void confirm(int to) {
        Peer peer = peer(to);
        if (peer.ticksToReceipt > 0) {
            peer.ticksToReceipt = 0;
            node.route(new Letter(Letter.RECEIPT, node.number(), to, 0, peer.received, 0, new byte[0]).frame(), null);
        }
    }

    /** Sends again all that a node has not confirmed. */
    void resend(int to) {
        Peer peer = peer(to);
        peer.ticksWaited = 0;
        for (Letter letter : List.copyOf(peer.unconfirmed)) {
            node.route(letter.frame(), null);
        }
    }

    void tick() {
        for (Peer peer : List.copyOf(unsettled)) {
            if (peer.ticksToReceipt == 1) {
                confirm(peer.number);
            }
            peer.ticksToReceipt = Math.max(0, peer.ticksToReceipt - 1);
            if (!peer.unconfirmed.isEmpty() && ++peer.ticksWaited >= peer.patienceTicks) {
                peer.patienceTicks = Math.min(MOST_RESEND_TICKS, 2 * peer.patienceTicks);
                peer.ticksWaited = 0;
                node.overdue(peer.number);
            }
            if (peer.unconfirmed.isEmpty() && peer.ticksToReceipt == 0) {
                unsettled.remove(peer);
            }
        }
    }

    private Peer peer(int number) {
        return peers.computeIfAbsent(number, Peer::new);
    }
}
