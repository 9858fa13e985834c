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

/**
 * What the kernel has counted for each TCP socket of this process. It shows that a library fell back to TCP, and that
 * TCP lost data, whether or not the library would say so.
 */
public final class TcpTraffic {
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_INFO = 11;
    private static final int TCPI_TOTAL_RETRANS = 100;
    private static final int TCPI_BYTES_RECEIVED = 128;
    private static final int TCPI_DSACK_DUPS = 216;
    private static final short AF_INET = 2;

    /** More than the control channel carries during one point. */
    private static final long LEAST_BYTES = 8192;

    private final Map<Integer, Long> receivedBytes = new HashMap<>();
    private final Map<Integer, Integer> retransmissions = new HashMap<>();

    /** Takes a reading. */
    public TcpTraffic() {
        byte[] info = new byte[TCPI_DSACK_DUPS + Integer.BYTES];
        ByteBuffer fields = ByteBuffer.wrap(info).order(ByteOrder.nativeOrder());
        for (String name : Proc.list("/proc/self/fd")) {
            int socket = Integer.parseInt(name);
            if (Libc.getsockopt(socket, IPPROTO_TCP, TCP_INFO, info, new int[] {info.length}) == 0) {
                receivedBytes.put(socket, fields.getLong(TCPI_BYTES_RECEIVED));
                // What the peer reports to have got twice was only late.
                retransmissions.put(socket, fields.getInt(TCPI_TOTAL_RETRANS) - fields.getInt(TCPI_DSACK_DUPS));
            }
        }
    }

    /** The interfaces over which TCP has brought a payload since this reading; none if most of it came another way. */
    public List<String> interfacesThatBrought(long payloadBytes) {
        Map<Integer, Long> growth = new TcpTraffic().receivedBytes;
        growth.replaceAll((socket, bytes) -> bytes - receivedBytes.getOrDefault(socket, 0L));
        growth.values().removeIf(bytes -> bytes < LEAST_BYTES);
        if (growth.values().stream().mapToLong(Long::longValue).sum() < payloadBytes / 2) {
            return List.of();
        }
        return growth.keySet().stream()
                .flatMap(socket -> interfaceOf(socket).stream())
                .distinct()
                .sorted()
                .toList();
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
