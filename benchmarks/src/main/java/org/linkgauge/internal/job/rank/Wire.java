package org.linkgauge.internal.job.rank;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.linkgauge.internal.common.RunFailure;

/** Commands and replies as bytes. A command is its class name and its components; no other kind of class is made. */
public final class Wire {
    private static final Map<String, Class<?>> COMMANDS = new ConcurrentHashMap<>();

    private Wire() {}

    public static byte[] encode(Command<?> command) {
        return Codec.encode(command.getClass().getName(), command);
    }

    public static <R> R decodeReply(Command<R> command, byte[] reply) {
        return command.replyType().cast(requireNonNull(Codec.read(ByteBuffer.wrap(reply), command.replyType())));
    }

    static Command<?> decode(byte[] request) {
        ByteBuffer in = ByteBuffer.wrap(request);
        String name = String.valueOf(Codec.read(in, String.class));
        try {
            Class<?> type = COMMANDS.get(name);
            if (type == null) {
                type = Class.forName(name, false, Wire.class.getClassLoader()).asSubclass(Command.class);
                COMMANDS.put(name, type);
            }
            return (Command<?>) requireNonNull(Codec.read(in, type));
        } catch (ClassNotFoundException | ClassCastException e) {
            throw new RunFailure("unknown command " + name, e);
        }
    }

    static byte[] encodeReply(Object reply) {
        return Codec.encode(reply);
    }
}
