package org.linkgauge.internal.format;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.jmh.JmhReader;
import org.linkgauge.internal.format.json.ResultReader;
import org.linkgauge.internal.format.osu.OsuReader;
import org.linkgauge.internal.format.sion.LinkTestReader;
import org.linkgauge.internal.format.sion.SionFile;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Shards;
import org.linkgauge.internal.result.Source;

/** Finds the measurements that a user names, and tells their formats apart by content. */
public final class Sources {
    private static final String RECORD = "result.json";
    private static final String KNOWN = "a Linkgauge result, JMH's JSON, the text of an OSU benchmark or a SION file";

    private Sources() {}

    /** Reads each operand: a file, a run's folder, a folder of those, or several of these with commas between. */
    public static List<Source> read(List<String> operands) {
        List<Path> files = files(operands);
        List<Source> sources = new ArrayList<>();
        for (Path file : files) {
            Source source = readFile(file);
            for (int earlier = 0; earlier < sources.size(); earlier++) {
                if ((source.kind() == Source.Kind.LINKGAUGE
                                && Objects.equals(
                                        source.result(), sources.get(earlier).result()))
                        || real(file).equals(real(files.get(earlier)))) {
                    throw new UsageException(place(files.get(earlier)) + " and " + place(file)
                            + " are the same result, which counts once; leave one out");
                }
            }
            boolean taken = sources.stream().anyMatch(other -> other.name().equals(source.name()));
            sources.add(taken ? source.named(source.name() + " (" + place(file) + ")") : source);
        }
        return sources;
    }

    /** The same, operand by operand. */
    public static List<List<Source>> readEach(List<String> operands) {
        Iterator<Source> all = read(operands).iterator();
        return operands.stream()
                .map(operand ->
                        files(List.of(operand)).stream().map(file -> all.next()).toList())
                .toList();
    }

    /** The files that the operands stand for. */
    public static List<Path> files(List<String> operands) {
        return operands.stream().flatMap(Sources::items).flatMap(Sources::files).toList();
    }

    private static Stream<Path> items(String operand) {
        if (Files.exists(Path.of(operand)) && !operand.isEmpty()) {
            return Stream.of(Path.of(operand));
        }
        List<String> items = List.of(operand.split(",", -1));
        if (items.contains("")) {
            throw new UsageException("'" + operand + "' has an empty name where a result should be");
        }
        return items.stream().map(Path::of);
    }

    /** A folder of runs gives its runs. Only a folder without any gives its files, such as a site's OSU logs. */
    private static Stream<Path> files(Path path) {
        if (!Files.isDirectory(path)) {
            return Stream.of(path);
        }
        if (Files.exists(path.resolve(RECORD))) {
            return Stream.of(path.resolve(RECORD));
        }
        try (Stream<Path> listing = Files.list(path)) {
            List<Path> children = listing.filter(
                            child -> !child.getFileName().toString().matches("\\..*|.*\\.html"))
                    .sorted()
                    .toList();
            List<Path> runs = children.stream()
                    .map(child -> child.resolve(RECORD))
                    .filter(Files::exists)
                    .toList();
            List<Path> found = runs.isEmpty()
                    ? children.stream().filter(Files::isRegularFile).toList()
                    : runs;
            if (found.isEmpty()) {
                throw new UsageException("the folder " + path + " holds no " + RECORD + " and no other result");
            }
            return found.stream();
        } catch (IOException e) {
            throw new UsageException("cannot read the folder " + path + ": " + RunFailure.explain(e), e);
        }
    }

    private static Source readFile(Path file) {
        if (SionFile.isOne(file)) {
            return new LinkTestReader(file).source(place(file));
        }
        String text = TextFiles.read("result", file);
        try {
            if (text.isBlank()) {
                throw new UsageException("it is empty");
            }
            return OsuReader.recognizes(text) ? OsuReader.read(place(file), text) : readJson(file, text);
        } catch (UsageException e) {
            throw new UsageException("cannot use " + file + ": " + e.getMessage(), e);
        }
    }

    private static Source readJson(Path file, String text) {
        if (!text.matches("(?s)\\s*(\\{|\\[\\s*([{\\]]|$)).*")) {
            throw new UsageException("it is not " + KNOWN);
        }
        JsonNode json;
        try {
            json = Json.MAPPER.readTree(text);
        } catch (JsonProcessingException e) {
            JsonLocation where = e.getLocation();
            boolean cut =
                    e instanceof JsonEOFException || e.getOriginalMessage().contains("end-of-input");
            throw new UsageException(
                    (cut ? "it is truncated: its JSON breaks off" : "it is not valid JSON")
                            + (where == null ? "" : " at line " + where.getLineNr()),
                    e);
        }
        if (json.has("format") && json.has("linkgauge")) {
            Result result = ResultReader.read(json);
            requireAllPairs(file.resolveSibling(""), result.matrix());
            return Source.of(place(file), file.resolveSibling(""), result);
        }
        if (json.path(0).has("primaryMetric")) {
            return JmhReader.read(place(file), json);
        }
        throw new UsageException(json.isEmpty() ? "it holds no measurement" : "it is JSON, but not " + KNOWN);
    }

    private static void requireAllPairs(Path folder, @Nullable Matrix matrix) {
        long present = matrix == null ? 0 : new Shards(folder, matrix.ranks().size()).records();
        if (matrix != null && present < matrix.records()) {
            throw new UsageException("it is truncated: " + folder.resolve(Shards.FOLDER) + " has " + present + " of "
                    + matrix.records() + " records; a matrix needs its whole folder");
        }
    }

    private static String place(Path file) {
        Path folder = file.getParent();
        return (folder != null && file.endsWith(RECORD) ? folder : file).toString();
    }

    /** A path by which equal files can be told. */
    public static Path real(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException absent) {
            return file;
        }
    }
}
