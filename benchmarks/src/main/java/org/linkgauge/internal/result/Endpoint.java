package org.linkgauge.internal.result;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One rank of a matrix, and its adapter.
 *
 * @param localRank its place among the ranks of its host, which is also its rail
 * @param numaNode that of its core, or -1
 * @param core equal for ranks that were pinned to one core; -1 if that is not known
 * @param device the interface, or the RDMA device and port, if the transport tells
 * @param rate the port's negotiated rate, in the kernel's words
 * @param portFacts its {@code mtu}, {@code firmware} and {@code pcie} link, as far as the kernel tells them
 * @param errorGrowth by how much the port's error counters grew during the run, for those that did; null if unknown
 * @param lost why the run went on without this rank, if it did
 * @param ports those that its device names
 */
public record Endpoint(
        int rank,
        String host,
        int localRank,
        int numaNode,
        int core,
        @Nullable String device,
        @Nullable String rate,
        @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, String> portFacts,
        @Nullable Map<String, Long> errorGrowth,
        @Nullable String lost,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<PortInfo> ports) {
    /** One rank on each of these hosts; a host with several ranks is named several times. */
    public static List<Endpoint> on(List<String> hosts) {
        Map<String, Integer> seen = new HashMap<>();
        List<Endpoint> all = new ArrayList<>();
        for (String host : hosts) {
            int localRank = seen.merge(host, 1, Integer::sum) - 1;
            all.add(new Endpoint(all.size(), host, localRank, -1, -1, null, null, Map.of(), null, null, List.of()));
        }
        return all;
    }

    public Endpoint pinned(int node, int sharedCore) {
        return new Endpoint(rank, host, localRank, node, sharedCore, device, rate, portFacts, errorGrowth, lost, ports);
    }

    public Endpoint withPort(
            String name, @Nullable String portRate, Map<String, String> facts, @Nullable Map<String, Long> growth) {
        return new Endpoint(rank, host, localRank, numaNode, core, name, portRate, facts, growth, lost, ports);
    }

    public Endpoint withPorts(List<PortInfo> used) {
        return new Endpoint(rank, host, localRank, numaNode, core, device, rate, portFacts, errorGrowth, lost, used);
    }

    public Endpoint withLoss(@Nullable String why) {
        return new Endpoint(rank, host, localRank, numaNode, core, device, rate, portFacts, errorGrowth, why, ports);
    }

    /** "rank 5 on n03", for messages. */
    public String name() {
        return "rank " + rank + " on " + host;
    }
}
