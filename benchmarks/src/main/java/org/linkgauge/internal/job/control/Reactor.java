package org.linkgauge.internal.job.control;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.linkgauge.internal.common.RunFailure;

/** The thread that serves the sockets and clocks of a node, or in a simulation of many. It ends with the last of them. */
public final class Reactor {
    static final int TICKS_PER_BEAT = 6;

    private final Selector selector;
    private final Set<Node> nodes = ConcurrentHashMap.newKeySet();
    private final Thread thread = new Thread(this::run, "linkgauge-control");
    private long tickNs;

    public Reactor() {
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new RunFailure("cannot open a selector: " + RunFailure.explain(e), e);
        }
        thread.setDaemon(true);
    }

    synchronized void add(Node node, long beatNs) {
        nodes.add(node);
        if (tickNs == 0) {
            tickNs = Math.max(1, beatNs / TICKS_PER_BEAT);
            thread.start();
        }
    }

    /** After the last node, it waits for the thread, since only that frees the ports. */
    void remove(Node node) {
        nodes.remove(node);
        selector.wakeup();
        if (nodes.isEmpty() && !isCurrent()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    SelectionKey register(SelectableChannel channel, int interest, Runnable whenReady) throws IOException {
        SelectionKey key = channel.configureBlocking(false).register(selector, interest, whenReady);
        wake();
        return key;
    }

    /** Has it see a channel that was added, changed or closed. */
    void wake() {
        if (!isCurrent()) {
            selector.wakeup();
        }
    }

    @SuppressWarnings("ReferenceEquality") // Threads have no other.
    private boolean isCurrent() {
        return Thread.currentThread() == thread;
    }

    private void run() {
        long tickedNs = System.nanoTime();
        try (selector) {
            while (!nodes.isEmpty()) {
                long leftNs = tickedNs + tickNs - System.nanoTime();
                selector.select(key -> ((Runnable) key.attachment()).run(), Math.max(0, leftNs) / 1_000_000 + 1);
                long sinceNs = System.nanoTime() - tickedNs;
                if (sinceNs >= tickNs) {
                    tickedNs += sinceNs;
                    nodes.forEach(node -> node.tick(sinceNs));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            nodes.forEach(Node::deafened);
        }
    }
}
