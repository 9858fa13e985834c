package org.linkgauge.internal.job.rank;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Records as their components in order, read back by their declared types. Both ends are the same build, so no names
 * travel. A JSON library would do, but a rank runs this code too seldom for the JIT, and there Jackson costs 0.2 s to
 * start and a millisecond for each command, of which a matrix has millions.
 */
final class Codec {
    private static final Map<Class<?>, Shape> SHAPES = new ConcurrentHashMap<>();

    private Codec() {}

    private static final class Shape {
        private final Field[] fields;
        private final Constructor<?> constructor;

        Shape(Class<?> type) {
            RecordComponent[] components = requireNonNull(type.getRecordComponents(), type.getName());
            fields = new Field[components.length];
            Class<?>[] types = new Class<?>[components.length];
            try {
                for (int i = 0; i < fields.length; i++) {
                    fields[i] = type.getDeclaredField(components[i].getName());
                    fields[i].setAccessible(true);
                    types[i] = components[i].getType();
                }
                constructor = type.getDeclaredConstructor(types);
                constructor.setAccessible(true);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(type.getName(), e);
            }
        }
    }

    static byte[] encode(Object... values) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            for (Object value : values) {
                write(out, value);
            }
        } catch (IOException | IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
        return bytes.toByteArray();
    }

    static @Nullable Object read(ByteBuffer in, Type type) {
        if (in.get() == 0) {
            return null;
        }
        return type instanceof ParameterizedType generic ? readCollection(in, generic) : readValue(in, (Class<?>) type);
    }

    private static void write(DataOutputStream out, @Nullable Object value) throws IOException, IllegalAccessException {
        out.writeBoolean(value != null);
        if (value instanceof Record) {
            for (Field field : SHAPES.computeIfAbsent(value.getClass(), Shape::new).fields) {
                write(out, field.get(value));
            }
        } else if (value instanceof Integer || value instanceof Long) {
            out.writeLong(((Number) value).longValue());
        } else if (value instanceof Double number) {
            out.writeDouble(number);
        } else if (value instanceof Boolean truth) {
            out.writeBoolean(truth);
        } else if (value instanceof String text) {
            writeBytes(out, text.getBytes(StandardCharsets.UTF_8));
        } else if (value instanceof byte[] bytes) {
            writeBytes(out, bytes);
        } else if (value instanceof int[] numbers) {
            ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * numbers.length);
            bytes.asIntBuffer().put(numbers);
            writeBytes(out, bytes.array());
        } else if (value instanceof long[] numbers) {
            ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * numbers.length);
            bytes.asLongBuffer().put(numbers);
            writeBytes(out, bytes.array());
        } else if (value instanceof Enum<?> constant) {
            writeBytes(out, constant.name().getBytes(StandardCharsets.UTF_8));
        } else if (value instanceof Collection<?> items) {
            out.writeInt(items.size());
            for (Object item : items) {
                write(out, item);
            }
        } else if (value instanceof Map<?, ?> map) {
            out.writeInt(map.size());
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                write(out, entry.getKey());
                write(out, entry.getValue());
            }
        } else if (value != null) {
            throw new IllegalArgumentException("a command cannot hold a " + value.getClass());
        }
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private static Object readValue(ByteBuffer in, Class<?> type) {
        if (type == long.class || type == Long.class) {
            return in.getLong();
        } else if (type == int.class || type == Integer.class) {
            return (int) in.getLong();
        } else if (type == double.class || type == Double.class) {
            return in.getDouble();
        } else if (type == boolean.class || type == Boolean.class) {
            return in.get() != 0;
        } else if (type == byte[].class) {
            return readBytes(in);
        } else if (type == int[].class) {
            IntBuffer packed = ByteBuffer.wrap(readBytes(in)).asIntBuffer();
            return IntBuffer.allocate(packed.remaining()).put(packed).array();
        } else if (type == long[].class) {
            LongBuffer packed = ByteBuffer.wrap(readBytes(in)).asLongBuffer();
            return LongBuffer.allocate(packed.remaining()).put(packed).array();
        } else if (type == String.class || type.isEnum()) {
            String text = new String(readBytes(in), StandardCharsets.UTF_8);
            return type == String.class ? text : constant(type, text);
        }
        Shape shape = SHAPES.computeIfAbsent(type, Shape::new);
        @Nullable Object[] components = new Object[shape.fields.length];
        for (int i = 0; i < components.length; i++) {
            components[i] = read(in, shape.fields[i].getGenericType());
        }
        try {
            return shape.constructor.newInstance(components);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type.getName(), e);
        }
    }

    private static Object readCollection(ByteBuffer in, ParameterizedType type) {
        Type[] arguments = type.getActualTypeArguments();
        int count = in.getInt();
        if (type.getRawType() == Map.class) {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = 0; i < count; i++) {
                map.put(read(in, arguments[0]), read(in, arguments[1]));
            }
            return map;
        }
        Collection<@Nullable Object> items = type.getRawType() == Set.class ? new LinkedHashSet<>() : new ArrayList<>();
        for (int i = 0; i < count; i++) {
            items.add(read(in, arguments[0]));
        }
        return items;
    }

    private static byte[] readBytes(ByteBuffer in) {
        byte[] bytes = new byte[Objects.checkIndex(in.getInt(), in.remaining() + 1)];
        in.get(bytes);
        return bytes;
    }

    private static Object constant(Class<?> type, String name) {
        for (Object constant : type.getEnumConstants()) {
            if (((Enum<?>) constant).name().equals(name)) {
                return constant;
            }
        }
        throw new IllegalArgumentException(name + " is no " + type);
    }
}
