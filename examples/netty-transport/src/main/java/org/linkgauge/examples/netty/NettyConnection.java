package org.linkgauge.examples.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ManualIoEventLoop;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.linkgauge.spi.TransportProvider;

/** One channel, and the handler that queues what it reads. A server's handler has to be sharable. */
@ChannelHandler.Sharable
final class NettyConnection extends ChannelInboundHandlerAdapter implements TransportProvider.Connection {
    private final ManualIoEventLoop loop;
    private final ArrayDeque<ByteBuf> arrived = new ArrayDeque<>();
    private @Nullable Channel channel;
    private @Nullable ChannelFuture writing;

    NettyConnection(ManualIoEventLoop loop) {
        this.loop = loop;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        channel = context.channel();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object data) {
        arrived.add((ByteBuf) data);
    }

    /** Netty does not copy the message, so the position stays until all of it is in the socket. */
    @Override
    public void send(ByteBuffer message) throws IOException {
        if (writing == null) {
            writing = Objects.requireNonNull(channel).writeAndFlush(Unpooled.wrappedBuffer(message));
        } else {
            loop.runNow();
        }
        if (writing.isDone()) {
            await(writing);
            writing = null;
            message.position(message.limit());
        }
    }

    @Override
    public void receive(ByteBuffer message) throws IOException {
        if (arrived.isEmpty()) {
            if (!Objects.requireNonNull(channel).isActive()) {
                throw new EOFException("the peer closed the connection");
            }
            loop.runNow();
        }
        for (ByteBuf head = arrived.peek(); head != null && message.hasRemaining(); head = arrived.peek()) {
            int bytes = Math.min(head.readableBytes(), message.remaining());
            message.put(head.nioBuffer(head.readerIndex(), bytes));
            if (!head.skipBytes(bytes).isReadable()) {
                arrived.remove().release();
            }
        }
    }

    @Override
    public void close() {
        arrived.forEach(ByteBuf::release);
        var terminated = loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        while (!terminated.isDone()) {
            loop.runNow();
        }
    }

    NettyConnection whenActive() {
        while (channel == null) {
            loop.run(TimeUnit.MILLISECONDS.toNanos(1));
        }
        return this;
    }

    Channel await(ChannelFuture future) throws IOException {
        while (!future.isDone()) {
            loop.run(TimeUnit.MILLISECONDS.toNanos(1));
        }
        if (!future.isSuccess()) {
            throw new IOException(future.cause());
        }
        return future.channel();
    }
}
