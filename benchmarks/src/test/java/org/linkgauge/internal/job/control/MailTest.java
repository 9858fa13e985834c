package org.linkgauge.internal.job.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.testing.Program;

/** Calls between three ranks, of which rank 2 is the child of rank 1. */
class MailTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final Hub hub = new Hub(3, true, 0, Duration.ofSeconds(5), new Tree(1));
    private final Ticket ticket = hub.ticket();
    private final List<Echo> ranks =
            IntStream.range(0, 3).mapToObj(rank -> Echo.join(ticket, rank)).toList();

    @AfterEach
    void close() {
        hub.close();
        ranks.forEach(rank -> rank.node.close());
    }

    private InetSocketAddress listen(int rank) {
        return new InetSocketAddress(LOOPBACK, ranks.get(rank).node.listen(true));
    }

    /** Passes bytes on until it is frozen, and then swallows them. */
    private static InetSocketAddress relay(ServerSocket front, InetSocketAddress back, AtomicBoolean frozen) {
        BiConsumer<Socket, Socket> pump = (from, to) -> new Thread(() -> {
                    try (from) {
                        byte[] bytes = new byte[512];
                        for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
                            to.getOutputStream().write(bytes, 0, frozen.get() ? 0 : count);
                        }
                    } catch (IOException ended) {
                        frozen.set(true);
                    }
                })
                .start();
        new Thread(() -> {
                    try {
                        Socket caller = front.accept();
                        Socket callee = new Socket(back.getAddress(), back.getPort());
                        pump.accept(caller, callee);
                        pump.accept(callee, caller);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                })
                .start();
        return new InetSocketAddress(LOOPBACK, front.getLocalPort());
    }

    private void callInOrder(int from, int to, int first, int last) {
        List<CompletableFuture<byte[]>> replies = IntStream.rangeClosed(first, last)
                .mapToObj(number -> ranks.get(from).node.call(to, new byte[] {(byte) number}))
                .toList();
        replies.forEach(reply -> assertThat(reply).succeedsWithin(Duration.ofMinutes(1)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void callsArriveOnceAndInOrderWhenTheirConnectionStalls(boolean toParent) throws IOException {
        AtomicBoolean frozen = new AtomicBoolean();
        try (ServerSocket front = new ServerSocket(0, 1, LOOPBACK)) {
            InetSocketAddress address = relay(front, listen(1), frozen);
            if (toParent) {
                assertThat(ranks.get(2).node.attach(address).join()).isTrue();
            } else {
                ranks.get(2).node.meet(1, address);
            }
            callInOrder(2, 1, 1, 2);
            frozen.set(true);
            callInOrder(2, 1, 3, 5);
            callInOrder(1, 2, 6, 7);
        }

        assertThat(ranks.get(1).served).map(Byte::intValue).containsExactly(1, 2, 3, 4, 5);
        assertThat(ranks.get(2).served).map(Byte::intValue).containsExactly(6, 7);
        assertThat(hub.losses()).isEmpty();
    }

    @Test
    void aChildOutlivesItsParent() {
        assertThat(ranks.get(2).node.attach(listen(1)).join()).isTrue();
        callInOrder(0, 2, 1, 1);
        ranks.get(1).node.close();
        callInOrder(0, 2, 2, 2);

        assertThat(hub.losses()).extracting(Hub.Loss::rank).containsExactly(1);
        assertThat(ranks.get(2).orphaned).isFalse();
    }

    @Test
    void aChildThatDiesIsLostThoughOnlyItsParentSawIt() {
        assertThat(ranks.get(2).node.attach(listen(1)).join()).isTrue();
        Program.awaitThat("the child has left the hub", () -> hub.load().connections() == 2);
        ranks.get(2).node.close();

        Program.awaitThat("it is lost", () -> !hub.losses().isEmpty());
        assertThat(hub.losses()).containsExactly(new Hub.Loss(2, "ended unexpectedly"));
    }

    @Test
    void aRankThatWasMissedBeforeTheOthersWereKilledIsTheFirstLoss() {
        assertThat(ranks.get(2).node.attach(listen(1)).join()).isTrue();
        Program.awaitThat("the child has left the hub", () -> hub.load().connections() == 2);
        ranks.get(2).node.close();
        Program.awaitThat("it is missed", () -> hub.inDoubt() || !hub.losses().isEmpty());
        ranks.get(0).node.close();

        Program.awaitThat("both are lost", () -> hub.losses().size() == 2);
        assertThat(hub.losses()).extracting(Hub.Loss::rank).containsExactly(2, 0);
    }

    @Test
    void aRankTakesNoCallFromAStranger() throws IOException {
        try (Socket stranger = new Socket(LOOPBACK, listen(1).getPort())) {
            WritableByteChannel out = Channels.newChannel(stranger.getOutputStream());
            byte[] nonce = Secrets.nonce();
            out.write(new Frame(Frame.HELLO, 0, nonce).encode());
            stranger.getInputStream().skipNBytes(Frame.HEADER_BYTES + Secrets.PROOF_BYTES);
            // This would open the hub, but no rank.
            byte[] proof = Secrets.proof(
                    ticket.secret(), "2", nonce, stranger.getInputStream().readNBytes(Secrets.NONCE_BYTES));
            out.write(new Frame(Frame.VISIT, 2, Secrets.join(proof, new byte[1])).encode());

            assertThat(stranger.getInputStream().read()).isEqualTo(-1);
        }
    }
}
