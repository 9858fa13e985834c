package org.linkgauge.examples.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import org.linkgauge.spi.TransportProvider;

/** TCP through Netty. Each connection has an event loop that the rank's own thread turns, so no thread is woken. */
public final class NettyTransport implements TransportProvider {
    @Override
    public String name() {
        return "netty";
    }

    @Override
    public Listener listen(InetAddress local) throws IOException {
        ManualIoEventLoop loop = new ManualIoEventLoop(Thread.currentThread(), NioIoHandler.newFactory());
        NettyConnection connection = new NettyConnection(loop);
        Channel server = connection.await(new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .childHandler(connection)
                .bind(local, 0));
        return new Listener() {
            @Override
            public byte[] address() {
                int port = ((InetSocketAddress) server.localAddress()).getPort();
                return (local.getHostAddress() + " " + port).getBytes(StandardCharsets.UTF_8);
            }

            @Override
            public Connection accept() throws IOException {
                return connection.whenActive();
            }

            @Override
            public void close() throws IOException {
                connection.await(server.close());
            }
        };
    }

    @Override
    public Connection connect(InetAddress local, byte[] address) throws IOException {
        String[] peer = new String(address, StandardCharsets.UTF_8).split(" ", 2);
        ManualIoEventLoop loop = new ManualIoEventLoop(Thread.currentThread(), NioIoHandler.newFactory());
        NettyConnection connection = new NettyConnection(loop);
        connection.await(new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .handler(connection)
                .connect(new InetSocketAddress(peer[0], Integer.parseInt(peer[1])), new InetSocketAddress(local, 0)));
        return connection.whenActive();
    }
}
