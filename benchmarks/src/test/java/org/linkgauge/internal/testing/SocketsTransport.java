package org.linkgauge.internal.testing;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.linkgauge.spi.TransportProvider;

/** Plain sockets behind the public interface, as a user would write them. The nested classes each add one fault. */
public class SocketsTransport implements TransportProvider {
    /** The faults are in messages of this size and more, so that the job has started by then. */
    public static final int FAULTY_BYTES = 1000;

    /** Makes a class path in a folder that offers this transport and the faulty ones. */
    public static String classPath(Path folder) throws IOException {
        Path services = Files.createDirectories(folder.resolve("own/META-INF/services"));
        Files.write(
                services.resolve(TransportProvider.class.getName()),
                Stream.of(SocketsTransport.class, Throwing.class, Hanging.class, Corrupting.class)
                        .map(Class::getName)
                        .toList());
        return folder.resolve("own") + ":" + Program.TARGET.resolve("test-classes");
    }

    @Override
    public String name() {
        return "sockets";
    }

    @Override
    public Listener listen(InetAddress local) throws IOException {
        ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(local, 0));
        return new Listener() {
            @Override
            public byte[] address() {
                return (local.getHostAddress() + " " + server.socket().getLocalPort()).getBytes(StandardCharsets.UTF_8);
            }

            @Override
            public Connection accept() throws IOException {
                return over(server.accept());
            }

            @Override
            public void close() throws IOException {
                server.close();
            }
        };
    }

    @Override
    public Connection connect(InetAddress local, byte[] address) throws IOException {
        String[] peer = new String(address, StandardCharsets.UTF_8).split(" ", 2);
        return over(SocketChannel.open(new InetSocketAddress(peer[0], Integer.parseInt(peer[1]))));
    }

    /** Called when a whole message has arrived. */
    void arrived(ByteBuffer message) {}

    private Connection over(SocketChannel channel) throws IOException {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        return new Connection() {
            @Override
            public void send(ByteBuffer message) throws IOException {
                channel.write(message);
            }

            @Override
            public void receive(ByteBuffer message) throws IOException {
                if (channel.read(message) < 0) {
                    throw new EOFException();
                }
                if (!message.hasRemaining() && message.limit() >= FAULTY_BYTES) {
                    arrived(message);
                }
            }

            @Override
            public void close() throws IOException {
                channel.close();
            }
        };
    }

    public static final class Throwing extends SocketsTransport {
        @Override
        public String name() {
            return "throwing";
        }

        @Override
        void arrived(ByteBuffer message) {
            throw new IllegalStateException("out of credits");
        }
    }

    public static final class Hanging extends SocketsTransport {
        @Override
        public String name() {
            return "hanging";
        }

        @Override
        void arrived(ByteBuffer message) {
            new Semaphore(0).acquireUninterruptibly();
        }
    }

    public static final class Corrupting extends SocketsTransport {
        @Override
        public String name() {
            return "corrupting";
        }

        @Override
        void arrived(ByteBuffer message) {
            message.put(500, (byte) ~message.get(500));
        }
    }
}
