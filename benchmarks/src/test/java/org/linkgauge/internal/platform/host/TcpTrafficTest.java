package org.linkgauge.internal.platform.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** It reads every socket of this process, so no other test may run beside it. */
@Isolated
class TcpTrafficTest {
    @ParameterizedTest
    @CsvSource({
        // segments, exchanges, payload, whether on the control port, the interface
        "20, 20, 20, false, lo",
        "20, 20, 0, false, lo",
        "20, 20, 20, true, ''",
        "20, 1000, 0, false, ''",
        "20, 20, 2000, false, ''",
        "2, 1, 1, false, ''",
    })
    void namesTheInterfaceIfTcpBroughtTheExchanges(
            int segments, long exchanges, long payloadBytes, boolean control, String expected) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket sender = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket receiver = server.accept()) {
            sender.setTcpNoDelay(true);
            int controlPort = control ? server.getLocalPort() : 1;
            TcpTraffic traffic = new TcpTraffic(
                    TcpTraffic.Sockets.allBut((local, remote) -> local == controlPort || remote == controlPort));
            for (int i = 0; i < segments; i++) {
                sender.getOutputStream().write(i);
                assertThat(receiver.getInputStream().read()).isEqualTo(i);
            }

            assertThat(String.join("+", traffic.interfacesThatBrought(exchanges, payloadBytes)))
                    .isEqualTo(expected);
        }
    }
}
