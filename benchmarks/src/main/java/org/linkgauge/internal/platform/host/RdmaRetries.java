package org.linkgauge.internal.platform.host;

import java.util.List;
import java.util.Set;

/** The counters by which a host's RDMA ports show that a packet was lost or had to be sent again. */
public final class RdmaRetries {
    /** The names that mlx5, rxe, bnxt_re and efa give them. */
    static final Set<String> COUNTERS = Set.of(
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

    private final List<String> files;

    /** Finds them under a sysfs. */
    public RdmaRetries(String sys) {
        files = Port.rdmaFolders(sys).values().stream()
                .flatMap(port -> Proc.list(port + "/hw_counters").stream()
                        .filter(COUNTERS::contains)
                        .map(name -> port + "/hw_counters/" + name))
                .toList();
    }

    /** Their sum. Only the difference between two readings has a meaning. */
    public long read() {
        return files.stream().mapToLong(Port::number).sum();
    }
}
