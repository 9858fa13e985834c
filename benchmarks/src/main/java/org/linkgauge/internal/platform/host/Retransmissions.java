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
    private final int controlPort;
    private TcpTraffic tcp = new TcpTraffic();
    private long rdma;

    /** It finds the ports under a sysfs. The connections of the control port are not the link's, and do not count. */
    public Retransmissions(String sys, int controlPort) {
        this.controlPort = controlPort;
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
        tcp = new TcpTraffic();
        rdma = readRdma();
        return tcp.retransmissionsSince(tcpBefore, controlPort) + (int) Math.max(0, rdma - rdmaBefore);
    }

    private long readRdma() {
        return rdmaFiles.stream().mapToLong(Port::number).sum();
    }
}
