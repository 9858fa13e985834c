package org.linkgauge.internal.platform.host;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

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

    private final Map<Integer, Received> received = new HashMap<>();
    private final Map<Integer, Integer> retransmissions = new HashMap<>();

    /** Takes a reading. */
    public TcpTraffic() {
        byte[] info = new byte[TCPI_DSACK_DUPS + Integer.BYTES];
        ByteBuffer fields = ByteBuffer.wrap(info).order(ByteOrder.nativeOrder());
        for (String name : Proc.list("/proc/self/fd")) {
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
     * However short its messages, an exchange brings a segment. The connections of the control port do not count.
     */
    public List<String> interfacesThatBrought(long exchanges, long payloadBytes, int controlPort) {
        Set<String> interfaces = new TreeSet<>();
        long bytes = 0;
        long segments = 0;
        for (Map.Entry<Integer, Received> now : new TcpTraffic().received.entrySet()) {
            int socket = now.getKey();
            Received growth = now.getValue().since(received.getOrDefault(socket, NOTHING));
            Optional<String> device = growth.bytes() > 0 && !hasPort(socket, controlPort)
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

    /** The segments that were lost and sent again since an earlier reading, on all connections but those of one port. */
    int retransmissionsSince(TcpTraffic earlier, int exceptPort) {
        int sum = 0;
        for (Map.Entry<Integer, Integer> socket : retransmissions.entrySet()) {
            int more = socket.getValue() - earlier.retransmissions.getOrDefault(socket.getKey(), 0);
            sum += more > 0 && !hasPort(socket.getKey(), exceptPort) ? more : 0;
        }
        return sum;
    }

    private static boolean hasPort(int socket, int port) {
        byte[] local = new byte[28];
        byte[] remote = new byte[28];
        Libc.getsockname(socket, local, new int[] {local.length});
        Libc.getpeername(socket, remote, new int[] {remote.length});
        return ByteBuffer.wrap(local).getChar(2) == port
                || ByteBuffer.wrap(remote).getChar(2) == port;
    }

    private static Optional<String> interfaceOf(int socket) {
        byte[] local = new byte[28];
        byte[] remote = new byte[28];
        if (Libc.getsockname(socket, local, new int[] {local.length}) != 0
                || Libc.getpeername(socket, remote, new int[] {remote.length}) != 0) {
            return Optional.empty();
        }
        return Network.carrying(address(local), address(remote));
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
