package org.linkgauge.internal.format.json;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.BufferUnderflowException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.format.InputFile;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pace;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.result.Shards;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.result.Titles;

/** Reads {@code result.json}. A field that it does not know is passed over, since a format may grow. */
public final class ResultReader implements Importer {
    private static final Map<Class<?>, List<Field>> FIELDS = new ConcurrentHashMap<>();

    private record Field(String name, Type type, boolean optional) {}

    @Override
    public boolean recognizes(InputFile file) {
        return file.json().has("format") && file.json().has("linkgauge");
    }

    @Override
    public Source read(InputFile file) {
        Result result = file.reading(() -> read(file.json()));
        Path folder = file.path().resolveSibling("");
        Matrix matrix = result.matrix();
        long present = matrix == null ? 0 : new Shards(folder, matrix.ranks().size()).records(result.format());
        if (matrix != null && present < matrix.records()) {
            throw file.refusal("it is truncated: " + folder.resolve(Shards.FOLDER) + " has " + present + " of "
                    + matrix.records() + " records; a matrix needs its whole folder");
        }
        return Source.of(file.name(), folder, result);
    }

    private static Result read(JsonNode json) {
        JsonNode format = json.path("format");
        if (format.isInt() && format.intValue() > Result.FORMAT) {
            throw new UsageException("it has format " + format + ", from Linkgauge "
                    + json.path("linkgauge").asText() + ", and this version reads format " + Result.FORMAT
                    + "; use a newer Linkgauge");
        }
        if (!format.isInt() || format.intValue() < 1) {
            throw damaged("its format is " + format);
        }
        requireFields(Result.class, json, "");
        try {
            Result result = Json.MAPPER
                    .readerFor(Result.class)
                    .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .readValue(json);
            Instant unused = Instant.parse(result.started());
            result.points().forEach(point -> check(point, result.jobs()));
            return result;
        } catch (JsonMappingException e) {
            String path = e.getPath().stream()
                    .map(step -> step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
                    .collect(Collectors.joining());
            throw damaged(path + " has a value of the wrong kind");
        } catch (DateTimeParseException e) {
            throw damaged(".started is not a time");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Jackson would make a missing field null or 0, so the records' own nullness says what must be there. */
    private static void requireFields(Type type, JsonNode value, String path) {
        if (value.isMissingNode() || value.isNull()) {
            throw damaged(path + " is missing");
        }
        if (type instanceof ParameterizedType list && list.getRawType() == List.class && value.isArray()) {
            for (int index = 0; index < value.size(); index++) {
                requireFields(list.getActualTypeArguments()[0], value.get(index), path + "[" + index + "]");
            }
        } else if (type instanceof Class<?> record && record.isRecord()) {
            for (Field field : FIELDS.computeIfAbsent(record, ResultReader::fields)) {
                if (value.hasNonNull(field.name()) || !field.optional()) {
                    requireFields(field.type(), value.path(field.name()), path + "." + field.name());
                }
            }
        }
    }

    private static List<Field> fields(Class<?> record) {
        return Stream.of(record.getRecordComponents())
                .map(field -> new Field(
                        PropertyNamingStrategies.SnakeCaseStrategy.INSTANCE.translate(field.getName()),
                        field.getGenericType(),
                        field.getAnnotatedType().isAnnotationPresent(Nullable.class)
                                || field.getAccessor().isAnnotationPresent(JsonSetter.class)))
                .toList();
    }

    private static void check(Point point, List<JobRecord> jobs) {
        String title = Titles.point(point.key());
        Figures figures = point.figures();
        if (figures != null && (point.forks().isEmpty() || !whole(figures))) {
            throw damaged(title + " has no fork, lacks a figure, or has no time above zero");
        }
        if (figures != null
                && jobs.stream()
                        .noneMatch(job -> job.transport().equals(point.key().transport())
                                && !job.ranks().isEmpty())) {
            throw damaged(title + " has figures but no job");
        }
        if (point.scale().messagesPerSample() < 1 || point.scale().streams() < 1) {
            throw damaged(title + " has a scale below 1");
        }
        for (Fork fork : point.forks()) {
            Samples samples = fork.samples();
            if (!whole(fork.figures()) || samples == null || samples.count() <= 0) {
                throw damaged("fork " + fork.fork() + " of " + title
                        + " lacks a figure or its samples, or has no time above zero");
            }
            if (!Stream.of(fork.paceBefore(), fork.paceAfter())
                    .filter(Objects::nonNull)
                    .allMatch(Pace::positive)) {
                throw damaged(
                        "fork " + fork.fork() + " of " + title + " has a CPU speed reading that is not above zero");
            }
            try {
                Histogram unused = samples.decode();
            } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException e) {
                throw damaged("the histogram of fork " + fork.fork() + " of " + title + " cannot be decoded");
            }
        }
    }

    /** Only another tool's figures may lack these. */
    private static boolean whole(Figures it) {
        return Stream.of(it.samples(), it.latencyMinNs(), it.latencyP50Ns(), it.latencyMaxNs(), it.bandwidthMbS())
                        .allMatch(Objects::nonNull)
                && it.latencyMeanNs() != null
                && it.latencyMeanNs() > 0;
    }

    private static UsageException damaged(String how) {
        return new UsageException("it is damaged: " + how);
    }
}
