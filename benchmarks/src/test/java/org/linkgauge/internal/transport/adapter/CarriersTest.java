package org.linkgauge.internal.transport.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.linkgauge.internal.engine.link.Carrier;

/** The headings of libraries and versions that no test runs. A semicolon stands for the end of a line. */
class CarriersTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Open MPI v5.0.8, package: x;Component: cm;Component: ofi      | Open MPI 5.0.8 | cm+ofi
            MPICH Version: 5.0.2;MPICH Device: ch4:ucx ofi                | MPICH 5.0.2    | ch4:ucx
            MPICH Version: 3.4;MPICH Device: ch3:nemesis:ofi              | MPICH 3.4      | ch3:nemesis:ofi
            MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2) | CRAY MPICH 8.1.28.2 (ANL base 3.4a2) |
            """)
    void ofMpi(String description, String library, String protocol) {
        assertThat(MpiTransport.carrier(description.replace(';', '\n'), Map.of()))
                .isEqualTo(new Carrier(library, protocol, null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.13.1 | UCX_PROTO_ENABLE=y;UCX_MAX_RMA_RAILS=2                         | rc
            1.15.0 | UCX_FENCE_MODE=auto;UCX_PROTO_ENABLE=y;UCX_MAX_RMA_RAILS=1     | rc
            1.15.0 | UCX_FENCE_MODE=auto;UCX_PROTO_ENABLE=n;UCX_MAX_RMA_RAILS=2     | rc+flush
            1.16.0 | UCX_FENCE_MODE=auto;UCX_PROTO_ENABLE=y;UCX_MAX_RMA_RAILS=1     | rc+flush
            1.16.0 | UCX_FENCE_MODE=auto;UCX_PROTO_ENABLE=n;UCX_MAX_RMA_RAILS=1     | rc
            1.22.0 | UCX_FENCE_MODE=weak;UCX_PROTO_ENABLE=y;UCX_MAX_RMA_RAILS=1     | rc
            1.22.0 | UCX_FENCE_MODE=ep_based;UCX_PROTO_ENABLE=y;UCX_MAX_RMA_RAILS=1 | rc+ep_based-fence
            """)
    void ofUcxWrites(String version, String settings, String protocol) {
        assertThat(UcpTransport.withFence(new Carrier("UCX " + version, "rc", null), settings.replace(';', '\n'))
                        .protocol())
                .isEqualTo(protocol);
    }
}
