package org.linkgauge.internal.platform.host;

import java.util.List;
import java.util.Set;

/** Counts the packets that this process's TCP connections, and its host's RDMA ports, lose or send again. */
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

    private final List<String> rdmaFiles;
    private final TcpTraffic.Sockets sockets;
    private TcpTraffic tcp;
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
        return tcp.retransmissionsSince(tcpBefore) + (int) Math.max(0, rdma - rdmaBefore);
    }

    private long readRdma() {
        return rdmaFiles.stream().mapToLong(Port::number).sum();
    }
}
