package org.linkgauge.internal.platform.host;

import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * Counts the packets that this process's TCP connections, and its host's RDMA ports, lose or send again. A control
 * connection that crosses a link waits out its outages, and so hides them from the measurement that follows. Its losses
 * therefore count too, if data then flows between the same two addresses.
 */
public final class Retransmissions {
    /** The names that mlx5, rxe, bnxt_re and efa give their counters. */
    private static final Set<String> RDMA_COUNTERS = Set.of(
            "packet_seq_err",
            "out_of_sequence",
            "implied_nak_seq_err",
            "local_ack_timeout_err",
            "roce_adp_retrans",
            "rcvd_seq_err",
            "out_of_seq_request",
            "completer_retry_err",
            "retry_exceeded_err",
            "to_retransmits",
            "seq_err_naks_rcvd",
            "retrans_pkts");

    /** Older losses of a control connection say little about a measurement, and would add up over a long run. */
    private static final long KEPT_NS = TimeUnit.SECONDS.toNanos(2);

    private record Seen(TcpTraffic.Loss loss, long atNs) {}

    private final Queue<Seen> waiting = new ConcurrentLinkedQueue<>();
    private final List<String> rdmaFiles;
    private final TcpTraffic.Sockets sockets;
    private volatile TcpTraffic tcp;
    private long rdma;

    /** It finds the ports under a sysfs. */
    public Retransmissions(String sys, TcpTraffic.Sockets sockets) {
        this.sockets = sockets;
        tcp = new TcpTraffic(sockets);
        rdmaFiles = Port.rdmaFolders(sys).values().stream()
                .flatMap(port -> Proc.list(port + "/hw_counters").stream()
                        .filter(RDMA_COUNTERS::contains)
                        .map(name -> port + "/hw_counters/" + name))
                .toList();
        rdma = readRdma();
    }

    /** How many there were since the last call. */
    public int take() {
        TcpTraffic tcpBefore = tcp;
        long rdmaBefore = rdma;
        tcp = new TcpTraffic(sockets);
        rdma = readRdma();
        long nowNs = System.nanoTime();
        waiting.removeIf(seen -> nowNs - seen.atNs() > KEPT_NS);
        tcp.lossesSince(tcpBefore).forEach(loss -> waiting.add(new Seen(loss, nowNs)));
        List<Seen> taken = waiting.stream()
                .filter(seen -> seen.loss().counts()
                        || tcp.usedSince(tcpBefore, seen.loss().ends()))
                .toList();
        waiting.removeAll(taken);
        return taken.stream().mapToInt(seen -> seen.loss().segments()).sum() + (int) Math.max(0, rdma - rdmaBefore);
    }

    /** Keeps the losses of a control connection that is about to be closed. Any thread may call it. */
    public void keep(Socket control) {
        TcpTraffic.Sockets only = new TcpTraffic.Sockets(
                sockets.descriptors(),
                (local, remote) -> local != control.getLocalPort() || remote != control.getPort());
        new TcpTraffic(only)
                .lossesSince(tcp).stream()
                        .filter(TcpTraffic.Loss::counts)
                        .forEach(loss -> waiting.add(
                                new Seen(new TcpTraffic.Loss(loss.ends(), false, loss.segments()), System.nanoTime())));
    }

    private long readRdma() {
        return rdmaFiles.stream().mapToLong(Port::number).sum();
    }
}
