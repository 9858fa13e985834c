package org.linkgauge.internal.platform.host;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Supplier;

/**
 * What the kernel has counted for each TCP socket of this process. It shows that a library fell back to TCP, and that
 * TCP lost data, whether or not the library would say so.
 */
public final class TcpTraffic {
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_INFO = 11;
    private static final int TCPI_TOTAL_RETRANS = 100;
    private static final int TCPI_BYTES_RECEIVED = 128;
    private static final int TCPI_DATA_SEGS_IN = 152;
    private static final int TCPI_DSACK_DUPS = 216;
    private static final short AF_INET = 2;

    /** More than a library needs to set itself up, or to ask its launcher on loopback for an address. */
    private static final Received SETTING_UP = new Received(8192, 8);

    private static final Received NOTHING = new Received(0, 0);

    private record Received(long bytes, long segments) {
        /** The kernel's count of segments has 32 bits. */
        Received since(Received earlier) {
            return new Received(bytes - earlier.bytes, Integer.toUnsignedLong((int) (segments - earlier.segments)));
        }

        boolean reaches(Received other) {
            return bytes >= other.bytes || segments >= other.segments;
        }
    }

    /**
     * The retransmissions of one socket.
     *
     * @param ends its local and its remote address, or none if it is not connected
     */
    record Loss(List<InetAddress> ends, boolean counts, int segments) {}

    /** Which of the process's descriptors count. */
    public record Sockets(Supplier<List<String>> descriptors, BiPredicate<Integer, Integer> ignoredPorts) {
        /** All but the connections whose local and remote port pass a test, as those of the control channel do. */
        public static Sockets allBut(BiPredicate<Integer, Integer> ignoredPorts) {
            return new Sockets(() -> Proc.list("/proc/self/fd"), ignoredPorts);
        }
    }

    private final Sockets sockets;
    private final Map<Integer, Received> received = new HashMap<>();
    private final Map<Integer, Integer> retransmissions = new HashMap<>();

    /** Takes a reading. */
    public TcpTraffic(Sockets sockets) {
        this.sockets = sockets;
        byte[] info = new byte[TCPI_DSACK_DUPS + Integer.BYTES];
        ByteBuffer fields = ByteBuffer.wrap(info).order(ByteOrder.nativeOrder());
        for (String name : sockets.descriptors().get()) {
            int socket = Integer.parseInt(name);
            if (Libc.getsockopt(socket, IPPROTO_TCP, TCP_INFO, info, new int[] {info.length}) == 0) {
                received.put(
                        socket, new Received(fields.getLong(TCPI_BYTES_RECEIVED), fields.getInt(TCPI_DATA_SEGS_IN)));
                // What the peer reports to have got twice was only late.
                retransmissions.put(socket, fields.getInt(TCPI_TOTAL_RETRANS) - fields.getInt(TCPI_DSACK_DUPS));
            }
        }
    }

    /**
     * The interfaces over which TCP has brought some exchanges since this reading; none if most of them came another way.
     * However short its messages, an exchange brings a segment.
     */
    public List<String> interfacesThatBrought(long exchanges, long payloadBytes) {
        Set<String> interfaces = new TreeSet<>();
        long bytes = 0;
        long segments = 0;
        for (Map.Entry<Integer, Received> now : new TcpTraffic(sockets).received.entrySet()) {
            int socket = now.getKey();
            Received growth = now.getValue().since(received.getOrDefault(socket, NOTHING));
            Optional<String> device = growth.bytes() > 0 && counts(socket)
                    ? interfaceOf(socket).filter(name -> !name.equals("lo") || growth.reaches(SETTING_UP))
                    : Optional.empty();
            if (device.isPresent()) {
                interfaces.add(device.get());
                bytes += growth.bytes();
                segments += growth.segments();
            }
        }
        boolean enough = 2 * bytes >= payloadBytes && (bytes >= SETTING_UP.bytes() || 2 * segments >= exchanges);
        return enough ? List.copyOf(interfaces) : List.of();
    }

    /** What was lost and sent again since an earlier reading. On loopback only a busy CPU causes that, so it is left out. */
    List<Loss> lossesSince(TcpTraffic earlier) {
        List<Loss> losses = new ArrayList<>();
        retransmissions.forEach((socket, total) -> {
            int more = total - earlier.retransmissions.getOrDefault(socket, 0);
            if (more > 0 && !interfaceOf(socket).equals(Optional.of("lo"))) {
                losses.add(new Loss(endsOf(socket), counts(socket), more));
            }
        });
        return losses;
    }

    /** Whether a socket that counts has brought data between these addresses since an earlier reading. */
    boolean usedSince(TcpTraffic earlier, List<InetAddress> ends) {
        return received.entrySet().stream()
                .filter(now -> now.getValue()
                        .since(earlier.received.getOrDefault(now.getKey(), NOTHING))
                        .reaches(SETTING_UP))
                .anyMatch(now -> counts(now.getKey()) && endsOf(now.getKey()).equals(ends));
    }

    private boolean counts(int socket) {
        byte[] local = new byte[28];
        byte[] remote = new byte[28];
        Libc.getsockname(socket, local, new int[] {local.length});
        Libc.getpeername(socket, remote, new int[] {remote.length});
        return !sockets.ignoredPorts().test((int) ByteBuffer.wrap(local).getChar(2), (int)
                ByteBuffer.wrap(remote).getChar(2));
    }

    private static Optional<String> interfaceOf(int socket) {
        List<InetAddress> ends = endsOf(socket);
        return ends.isEmpty() ? Optional.empty() : Network.carrying(ends.get(0), ends.get(1));
    }

    private static List<InetAddress> endsOf(int socket) {
        byte[] local = new byte[28];
        byte[] remote = new byte[28];
        if (Libc.getsockname(socket, local, new int[] {local.length}) != 0
                || Libc.getpeername(socket, remote, new int[] {remote.length}) != 0) {
            return List.of();
        }
        return List.of(address(local), address(remote));
    }

    private static InetAddress address(byte[] sockaddr) {
        boolean ipv4 = ByteBuffer.wrap(sockaddr).order(ByteOrder.nativeOrder()).getShort() == AF_INET;
        try {
            return InetAddress.getByAddress(Arrays.copyOfRange(sockaddr, ipv4 ? 4 : 8, ipv4 ? 8 : 24));
        } catch (UnknownHostException e) {
            throw new IllegalStateException(e);
        }
    }
}
