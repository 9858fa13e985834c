package org.linkgauge.internal.rank;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.linkgauge.internal.common.Json;

/** Commands and replies as bytes. A command is its class name, a space and its JSON; no other kind of class is made. */
public final class Wire {
    private Wire() {}

    public static byte[] encode(Command<?> command) {
        return (command.getClass().getName() + " " + json(command)).getBytes(StandardCharsets.UTF_8);
    }

    public static <R> R decodeReply(Command<R> command, byte[] reply) {
        try {
            return Json.MAPPER.readValue(reply, command.replyType());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Command<?> decode(byte[] request) throws IOException {
        String[] nameAndJson = new String(request, StandardCharsets.UTF_8).split(" ", 2);
        try {
            Class<?> type = Class.forName(nameAndJson[0], false, Wire.class.getClassLoader());
            return Json.MAPPER.readValue(nameAndJson[1], type.asSubclass(Command.class));
        } catch (ClassNotFoundException | ClassCastException e) {
            throw new IOException("unknown command " + nameAndJson[0], e);
        }
    }

    static byte[] encodeReply(Object reply) {
        return json(reply).getBytes(StandardCharsets.UTF_8);
    }

    private static String json(Object value) {
        try {
            return Json.MAPPER.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
