package org.linkgauge.internal.job.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.testing.Program;

class HubTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    @Test
    void dropsStrangersAndStillAdmitsARank() throws Exception {
        try (Hub hub = new Hub(1, true, 0, TIMEOUT);
                Socket silent = new Socket(LOOPBACK, hub.ticket().port());
                Socket huge = new Socket(LOOPBACK, hub.ticket().port());
                Socket guessing = new Socket(LOOPBACK, hub.ticket().port())) {
            huge.getOutputStream()
                    .write(ByteBuffer.allocate(13)
                            .put(Frame.HELLO)
                            .putLong(0)
                            .putInt(Integer.MAX_VALUE)
                            .array());
            assertThat(huge.getInputStream().read()).isEqualTo(-1);
            Channels.newChannel(guessing.getOutputStream()).write(new Frame(Frame.HELLO, 0, Secrets.nonce()).encode());
            Channels.newChannel(guessing.getOutputStream()).write(new Frame(Frame.JOIN, 0, new byte[40]).encode());
            assertThat(guessing.getInputStream().readAllBytes()).hasSize(Frame.HEADER_BYTES + 48);
            assertThat(hub.joined(0)).isFalse();

            try (RankNode rank = Echo.join(Ticket.decode(hub.ticket().encode()), 0).node) {
                Program.awaitThat("the rank has joined", () -> hub.joined(0));
                byte[] large = new byte[8 << 20];
                assertThat(hub.call(rank.number(), large).get()).isEqualTo(large);
                assertThat(hub.losses()).isEmpty();
                assertThat(silent.getInputStream().available()).isZero();
            }
        }
    }

    @Test
    void aCrowdOfSilentStrangersCannotUseUpTheDescriptors() throws IOException {
        List<Socket> crowd = new ArrayList<>();
        try (Hub hub = new Hub(1, true, 0, Duration.ofHours(1))) {
            while (crowd.size() < 300) {
                crowd.add(new Socket(LOOPBACK, hub.ticket().port()));
            }
            crowd.get(0).setSoTimeout(60_000);
            assertThat(crowd.get(0).getInputStream().read()).isEqualTo(-1);
            RankNode rank = Echo.join(hub.ticket(), 0).node;
            Program.awaitThat("the rank has joined", () -> hub.joined(0));
            rank.close();
        } finally {
            for (Socket stranger : crowd) {
                stranger.close();
            }
        }
    }

    @Test
    void aRankRefusesAHubThatLacksTheSecret() {
        try (Hub hub = new Hub(1, true, 0, TIMEOUT)) {
            Ticket other =
                    new Ticket(hub.ticket().networkId(), List.of(), hub.ticket().port(), "another", 30_000);

            assertThatThrownBy(() -> Echo.join(other, 0)).hasMessageContaining("does not know this job's secret");
        }
    }

    @Test
    void aRankGivesUpOnAListenerThatNeverAnswers() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, LOOPBACK)) {
            Ticket ticket = new Ticket(Host.networkId(), List.of(), silent.getLocalPort(), "secret", 400);

            assertThatThrownBy(() -> Echo.join(ticket, 0))
                    .hasMessageContainingAll("port " + silent.getLocalPort(), "127.0.0.1", "timed out");
        }
    }

    @Test
    void namesBothVersionsWhenARankRunsAnother() throws IOException {
        try (Hub hub = new Hub(1, true, 0, TIMEOUT);
                Socket old = new Socket(LOOPBACK, hub.ticket().port())) {
            byte[] nonce = Secrets.nonce();
            old.getOutputStream()
                    .write(new Frame(Frame.HELLO, 0, nonce).encode().array());
            old.getInputStream().skipNBytes(Frame.HEADER_BYTES + Secrets.PROOF_BYTES);
            byte[] proof = Secrets.proof(
                    hub.ticket().secret(), "0", nonce, old.getInputStream().readNBytes(Secrets.NONCE_BYTES));
            old.getOutputStream()
                    .write(new Frame(Frame.JOIN, 0, Secrets.join(proof, "0.0.1".getBytes(StandardCharsets.UTF_8)))
                            .encode()
                            .array());

            assertThat(old.getInputStream().read()).isEqualTo(-1);
            assertThat(hub.losses()).singleElement().asString().contains("0.0.1", Installation.version());
        }
    }
}
