package org.linkgauge.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.job.SharedAddress.Addresses;
import org.linkgauge.internal.transport.adapter.MpiTransport;

class SharedAddressTest {
    private static final Addresses FIRST =
            new Addresses("a", "1", Map.of("10.0.0.1", "eth0", "10.1.0.1", "ib0", "172.17.0.1", "docker0"));
    private static final Addresses SECOND =
            new Addresses("b", "2", Map.of("10.0.0.2", "eth0", "172.17.0.1", "docker0"));

    @Test
    void namesTheInterfaceAndThoseToChooseFrom() {
        assertThat(advice(Set.of(), FIRST, FIRST, SECOND).orElseThrow())
                .contains(
                        "a and b both have the address 172.17.0.1 on docker0",
                        "UCX_NET_DEVICES=NAME",
                        "one of eth0, ib0)");
    }

    @Test
    void ranksOfOneHostShareTheirAddressesRightly() {
        assertThat(advice(Set.of(), FIRST, FIRST, new Addresses("b", "2", Map.of("10.0.0.2", "eth0"))))
                .isEmpty();
    }

    @Test
    void aCureThatIsAppliedIsNotAdvised() {
        assertThat(advice(Set.of("UCX_NET_DEVICES"), FIRST, SECOND)).isEmpty();
    }

    private static Optional<String> advice(Set<String> variables, Addresses... ranks) {
        return SharedAddress.advice(List.of(ranks), new MpiTransport(), Map.of("mpi", "mpich"), variables);
    }
}
