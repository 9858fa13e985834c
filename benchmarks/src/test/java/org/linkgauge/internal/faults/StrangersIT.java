package org.linkgauge.internal.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.testing.Program;

/** Whoever else calls at a job's ports, the job goes on. All of it happens on this host's loopback interface. */
class StrangersIT {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @TempDir
    Path folder;

    /** Silence, garbage, a huge length, and a handshake of the right form with the wrong secret. */
    private static List<byte[]> greetings() {
        byte[] garbage = new byte[4096];
        new Random(8).nextBytes(garbage);
        byte[] huge = ByteBuffer.allocate(13)
                .put((byte) 'H')
                .putLong(0)
                .putInt(Integer.MAX_VALUE)
                .array();
        byte[] guess = ByteBuffer.allocate(82)
                .put((byte) 'H')
                .putLong(0)
                .putInt(16)
                .put(new byte[16])
                .put((byte) 'J')
                .putLong(1)
                .putInt(40)
                .array();
        return List.of(
                new byte[0], garbage, huge, guess, ("0".repeat(32) + "\0\0\0\0").getBytes(StandardCharsets.UTF_8));
    }

    /** A port that the test holds no longer, and that the job takes next. */
    private static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, LOOPBACK)) {
            return probe.getLocalPort();
        }
    }

    /** Returns whether anyone listened. The socket stays open. */
    private static boolean call(int port, byte[] greeting, List<Socket> open) throws IOException {
        Socket socket = new Socket();
        try {
            // From another address, so that no caller takes the very port that the job is about to open.
            socket.bind(new InetSocketAddress("127.0.0.2", 0));
            socket.connect(new InetSocketAddress(LOOPBACK, port), 100);
            socket.getOutputStream().write(greeting);
            open.add(socket);
            return true;
        } catch (IOException notListening) {
            socket.close();
            return false;
        }
    }

    @Test
    void aRunGoesOnAmongStrangersAndItsFilesHoldNoSecret() throws IOException {
        int control = freePort();
        int data = freePort();
        Map<Integer, Integer> calls = new HashMap<>();
        Set<String> secrets = new HashSet<>();
        List<Socket> open = new ArrayList<>();
        try (Program run = Program.start(
                folder,
                Program.command(
                        "run --out out --forks 2 --warmup 0 --min-runtime 100ms --size 8,4K --wait block --control-port",
                        control,
                        "--port",
                        data - 1))) {
            while (run.handle().isAlive()) {
                for (byte[] greeting : greetings()) {
                    for (int port : List.of(control, data)) {
                        if (open.size() < 800 && call(port, greeting, open)) {
                            calls.merge(port, 1, Integer::sum);
                        }
                    }
                }
                secrets.addAll(Trial.secrets(folder));
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            }
            assertThat(run.await().exited(0).result().points())
                    .allMatch(point -> point.forks().size() == 2);
        } finally {
            for (Socket socket : open) {
                socket.close();
            }
        }
        assertThat(calls)
                .containsOnlyKeys(control, data)
                .allSatisfy((port, count) ->
                        assertThat(count).isGreaterThanOrEqualTo(greetings().size()));
        assertThat(secrets).isNotEmpty();
        assertThat(folder.resolve("out/result.json")).content().doesNotContain(secrets);
    }
}
