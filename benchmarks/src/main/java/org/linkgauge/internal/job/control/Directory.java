package org.linkgauge.internal.job.control;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Where each rank of a job listens for the others, packed so that all can be told. */
@SuppressWarnings("ArrayRecordComponent") // Directories are never compared.
public record Directory(byte[] entries) {
    private static final int ADDRESS_BYTES = 16;
    private static final int ENTRY_BYTES = 1 + ADDRESS_BYTES + Character.BYTES;

    public static Directory of(List<InetSocketAddress> addresses) {
        ByteBuffer entries = ByteBuffer.allocate(ENTRY_BYTES * addresses.size());
        for (InetSocketAddress address : addresses) {
            byte[] bytes = address.getAddress().getAddress();
            entries.put((byte) bytes.length).put(Arrays.copyOf(bytes, ADDRESS_BYTES));
            entries.putChar((char) address.getPort());
        }
        return new Directory(entries.array());
    }

    public int size() {
        return entries.length / ENTRY_BYTES;
    }

    /** A directory whose only entry is that of a rank. */
    public Directory only(int rank) {
        return new Directory(Arrays.copyOfRange(entries, ENTRY_BYTES * rank, ENTRY_BYTES * (rank + 1)));
    }

    public InetSocketAddress get(int rank) {
        int at = ENTRY_BYTES * rank;
        try {
            return new InetSocketAddress(
                    InetAddress.getByAddress(Arrays.copyOfRange(entries, at + 1, at + 1 + entries[at])),
                    ByteBuffer.wrap(entries).getChar(at + 1 + ADDRESS_BYTES));
        } catch (UnknownHostException e) {
            throw new IllegalStateException(e);
        }
    }
}
