package org.linkgauge.internal.job.control;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongSupplier;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.platform.host.Network;

/** A rank's end of the control channel. One thread reads, and any may reply. */
public final class Uplink implements AutoCloseable {
    private static final int DIAL_MS = 2000;

    private final Socket socket;
    private final DataInputStream in;

    /** A request from the hub, to be answered once under its number. */
    @SuppressWarnings("ArrayRecordComponent") // Requests are never compared or shared.
    public record Request(long number, byte[] body) {}

    private Uplink(Socket socket) throws IOException {
        this.socket = socket;
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    /** Joins a job through the first of the hub's addresses at which the hub answers. */
    public static Uplink join(Ticket ticket, int rank) {
        List<String> faults = new ArrayList<>();
        for (String address : candidates(ticket)) {
            try {
                return dial(new InetSocketAddress(Network.parse(address), ticket.port()), ticket, rank);
            } catch (IOException e) {
                faults.add(address + ": " + (e instanceof EOFException ? "it hung up" : e.getMessage()));
            }
        }
        throw new RunFailure("cannot reach the job's control port " + ticket.port() + " ("
                + (faults.isEmpty() ? "its host has only a loopback address" : String.join("; ", faults))
                + "); if a firewall is in the way, name an open port with --control-port");
    }

    /** The port of the hub. */
    public int port() {
        return socket.getPort();
    }

    /** Waits for a request, answering pings meanwhile. It fails when the hub is gone or silent. */
    public Request next(LongSupplier activity) throws IOException {
        while (true) {
            Frame frame = read(Frame.MAX_BYTES);
            if (frame.kind() == Frame.CALL) {
                return new Request(frame.number(), frame.body());
            }
            write(new Frame(Frame.PING, activity.getAsLong()));
        }
    }

    public void reply(Request request, byte[] body) throws IOException {
        write(new Frame(Frame.REPLY, request.number(), body));
    }

    public void fail(Request request, String message) throws IOException {
        write(new Frame(Frame.ERROR, request.number(), message.getBytes(StandardCharsets.UTF_8)));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    /** The address that ssh came from is known to work, so it goes first. */
    private static List<String> candidates(Ticket ticket) {
        if (ticket.networkId().equals(Host.networkId())) {
            return List.of(Network.literal(InetAddress.getLoopbackAddress()));
        }
        String sshClient = System.getenv().getOrDefault("SSH_CONNECTION", "").split(" ", 2)[0];
        return ticket.addresses().stream()
                .sorted(Comparator.comparing(address -> !address.equals(sshClient)))
                .toList();
    }

    private static Uplink dial(InetSocketAddress hub, Ticket ticket, int rank) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.setTcpNoDelay(true);
            socket.connect(hub, DIAL_MS);
            socket.setSoTimeout(Math.toIntExact(ticket.timeoutMs() / 2));
            Uplink uplink = new Uplink(socket);
            uplink.shakeHands(ticket.secret(), rank);
            socket.setSoTimeout(Math.toIntExact(2 * ticket.timeoutMs()));
            return uplink;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    private void shakeHands(String secret, int rank) throws IOException {
        byte[] nonce = Secrets.nonce();
        write(new Frame(Frame.HELLO, 0, nonce));
        byte[] answer =
                Arrays.copyOf(read(Frame.MAX_HANDSHAKE_BYTES).body(), Secrets.PROOF_BYTES + Secrets.NONCE_BYTES);
        byte[] hubNonce = Arrays.copyOfRange(answer, Secrets.PROOF_BYTES, answer.length);
        if (!MessageDigest.isEqual(
                Secrets.proof(secret, "hub", nonce, hubNonce), Arrays.copyOf(answer, Secrets.PROOF_BYTES))) {
            throw new IOException("it does not know this job's secret");
        }
        byte[] proof = Secrets.proof(secret, Integer.toString(rank), nonce, hubNonce);
        write(new Frame(
                Frame.JOIN, rank, Secrets.join(proof, Installation.build().getBytes(StandardCharsets.UTF_8))));
    }

    private Frame read(int maxBytes) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(Frame.HEADER_BYTES);
        in.readFully(header.array());
        Frame frame = Frame.begin(header, maxBytes);
        in.readFully(frame.body());
        return frame;
    }

    private synchronized void write(Frame frame) throws IOException {
        socket.getOutputStream().write(frame.encode().array());
    }
}
