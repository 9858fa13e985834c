package org.linkgauge.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.engine.memory.Payload;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.transport.Devices;
import org.linkgauge.internal.transport.LinkSetup;

class TcpLinkTest {
    private static Link open(int rank, Map<String, String> options, boolean severalHosts) {
        return new TcpTransport()
                .open(new LinkSetup(
                        rank, 2, rank, new Cpu(0, 0, 0), "127.0.0.1", severalHosts, "token", 20_000, options));
    }

    private static int port(Link link) {
        return Integer.parseInt(new String(link.address(0), StandardCharsets.UTF_8).split(" ", 3)[1]);
    }

    @Test
    void twentyLinksInARowShareOneFixedPort() {
        int free;
        try (Link probe = open(1, Map.of(), false)) {
            free = port(probe);
        }
        for (int i = 0; i < 20; i++) {
            try (Link dialling = open(0, Map.of(), false);
                    Link listening = open(1, Map.of("port", Integer.toString(free - 1)), false)) {
                dialling.connect(Map.of(1, listening.address(0)));
                listening.connect(Map.of(0, dialling.address(1)));
                assertThat(port(listening)).isEqualTo(free);
                assertThat(listening.carrier(0).device()).isEqualTo("lo");
            }
        }
    }

    @Test
    void strangersOnTheDataPortAreNotTakenForThePeer() throws IOException {
        try (Link dialling = open(0, Map.of(), false);
                Link listening = open(1, Map.of(), false);
                Socket silent = new Socket(InetAddress.getLoopbackAddress(), port(listening));
                Socket wrong = new Socket(InetAddress.getLoopbackAddress(), port(listening));
                Buffer out = MemoryKind.HOST.allocate(999);
                Buffer in = MemoryKind.HOST.allocate(999)) {
            wrong.getOutputStream().write(("nekot" + "\0".repeat(12)).getBytes(StandardCharsets.UTF_8));
            dialling.connect(Map.of(1, listening.address(0)));
            listening.connect(Map.of(0, dialling.address(1)));
            new Payload(0, 0).fill(out);
            dialling.prepare(new Messages(Messages.Direction.SEND, 1, out, 0, 999, 0, 1))
                    .post();
            Transfer receive = listening.prepare(new Messages(Messages.Direction.RECEIVE, 0, in, 0, 999, 0, 1));
            receive.post();
            receive.await();

            assertThat(in.address() % 4096).isZero();
            assertThat(new Payload(0, 0).check(in)).isEmpty();
            assertThat(new Payload(1, 0).check(in)).isPresent();
            assertThat(silent.getInputStream().read()).isEqualTo(-1);
        }
    }

    private static void assertAbandons(Link link, Runnable wait) {
        CompletableFuture<Boolean> able = CompletableFuture.supplyAsync(
                link::abandon, CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS));
        assertThatThrownBy(wait::run).hasMessageContaining("abandoned");
        assertThat(able.join()).isTrue();
        assertThatThrownBy(link::disconnect).hasMessageContaining("abandoned");
        link.recover();
    }

    private static void connect(Link dialling, Link listening) {
        dialling.connect(Map.of(1, listening.address(0)));
        listening.connect(Map.of(0, dialling.address(1)));
    }

    private static Transfer posted(Link link, Messages.Direction direction, int peer, Buffer buffer) {
        Transfer transfer = link.prepare(new Messages(direction, peer, buffer, 0, 999, 0, 1));
        transfer.post();
        return transfer;
    }

    @ParameterizedTest
    @ValueSource(strings = {"spin", "block"})
    void anAbandonedLinkConnectsAgainAndGetsNothingOfTheOldConnections(String wait) {
        try (Link dialling = open(0, Map.of(), false);
                Link listening = open(1, Map.of("wait", wait), false);
                Buffer out = MemoryKind.HOST.allocate(999);
                Buffer in = MemoryKind.HOST.allocate(999)) {
            connect(dialling, listening);
            assertAbandons(listening, posted(listening, Messages.Direction.RECEIVE, 0, in)::await);
            assertThatThrownBy(posted(dialling, Messages.Direction.RECEIVE, 1, in)::await)
                    .hasMessageContaining("lost the TCP connection");
            assertThat(dialling.abandon()).isTrue();
            dialling.recover();

            byte[] old = listening.address(0);
            assertAbandons(listening, () -> listening.connect(Map.of(0, dialling.address(1))));
            // Two calls stay in the backlog: one to a void address, and one from a void address.
            for (byte[] address : List.of(old, listening.address(0))) {
                dialling.connect(Map.of(1, address));
                posted(dialling, Messages.Direction.SEND, 1, out);
                dialling.disconnect();
            }
            assertThat(dialling.abandon()).isTrue();
            dialling.recover();
            dialling.connect(Map.of(1, old));
            dialling.disconnect();

            connect(dialling, listening);
            new Payload(0, 0).fill(out);
            posted(dialling, Messages.Direction.SEND, 1, out);
            posted(listening, Messages.Direction.RECEIVE, 0, in).await();
            assertThat(new Payload(0, 0).check(in)).isEmpty();
        }
    }

    @Test
    void refusesToAnnounceLoopbackToOtherHosts() {
        assertThatThrownBy(() -> open(0, Map.of("interface", "lo"), true))
                .hasMessageContainingAll("loopback", "--interface");
    }

    @Test
    void choosesADeviceByLocalRankOrByNearness() {
        LinkSetup second = new LinkSetup(5, 8, 1, new Cpu(9, 9, 1), "127.0.0.1", true, "token", 1000, Map.of());
        Map<String, Integer> nodes = Map.of("ib0", 0, "ib1", 0, "ib2", 1);

        assertThat(Devices.choose("ib0, ib1", second, List.of(), nodes::get)).isEqualTo("ib1");
        assertThat(Devices.choose("auto", second, List.of("ib0", "ib1", "ib2"), nodes::get))
                .isEqualTo("ib2");
    }
}
