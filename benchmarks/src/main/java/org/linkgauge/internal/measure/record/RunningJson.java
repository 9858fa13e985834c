package org.linkgauge.internal.measure.record;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.IdentityHashMap;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;

/** Writes a result after each point, without going over the points and jobs that have not changed since the last time. */
final class RunningJson {
    private final ObjectMapper mapper = Json.MAPPER
            .copy()
            .registerModule(new SimpleModule()
                    .addSerializer(Point.class, new Remembering<>())
                    .addSerializer(JobRecord.class, new Remembering<>()));
    private IdentityHashMap<Object, String> earlier = new IdentityHashMap<>();
    private IdentityHashMap<Object, String> latest = new IdentityHashMap<>();

    private final class Remembering<T> extends JsonSerializer<T> {
        @Override
        public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
            String known = earlier.get(value);
            String text = known != null ? known : Json.MAPPER.writeValueAsString(value);
            latest.put(value, text);
            out.writeRawValue(text);
        }
    }

    String render(Result result) {
        earlier = latest;
        latest = new IdentityHashMap<>();
        try {
            return mapper.writeValueAsString(result) + "\n";
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
