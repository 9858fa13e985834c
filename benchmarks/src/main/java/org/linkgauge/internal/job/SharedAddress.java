package org.linkgauge.internal.job;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.Rank;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Network;
import org.linkgauge.internal.transport.ChoosesInterfaces;

/**
 * Finds an address that several hosts have, as Docker's bridge does. A library that chooses its own interfaces then calls
 * its own host in place of the peer. The library's settings are left alone, since overruling a site's could change the path.
 */
public final class SharedAddress {
    private SharedAddress() {}

    /** A rank's host, and the interface of each of its addresses. */
    public record Addresses(String host, String networkId, Map<String, String> interfaces) {}

    public record Ask() implements Command<Addresses> {
        @Override
        public Class<Addresses> replyType() {
            return Addresses.class;
        }

        @Override
        public Addresses execute(Rank rank) {
            return new Addresses(Host.name(), Host.networkId(), Network.outwardAddresses());
        }
    }

    /** The cause and the cure, to add to a failure's message, unless there is no such address or the cure is applied. */
    static Optional<String> advice(
            List<Addresses> ranks, ChoosesInterfaces transport, Map<String, String> options, Set<String> variables) {
        Map<String, Addresses> owners = new HashMap<>();
        Set<String> shared = new TreeSet<>();
        String example = "";
        for (Addresses own : ranks) {
            for (Map.Entry<String, String> address : own.interfaces().entrySet()) {
                Addresses first = owners.putIfAbsent(address.getKey(), own);
                if (first != null && !first.networkId().equals(own.networkId()) && shared.add(address.getValue())) {
                    example += first.host() + " and " + own.host() + " both have the address " + address.getKey()
                            + " on " + address.getValue() + ", ";
                }
            }
        }
        List<String> others = ranks.get(0).interfaces().values().stream()
                .filter(name -> !shared.contains(name))
                .distinct()
                .sorted()
                .toList();
        if (shared.isEmpty() || others.isEmpty()) {
            return Optional.empty();
        }
        String cause = example + "which misleads a library that uses TCP; avoid that with ";
        return transport
                .avoiding(
                        List.copyOf(shared),
                        others.size() == 1 ? others.get(0) : "NAME",
                        options,
                        name -> variables.contains(name) || System.getenv(name) != null)
                .map(cure -> cause
                        + cure
                        + (others.size() == 1 ? "" : " (NAME is one of " + String.join(", ", others) + ")"));
    }
}
