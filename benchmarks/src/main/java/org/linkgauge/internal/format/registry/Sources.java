package org.linkgauge.internal.format.registry;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.format.InputFile;
import org.linkgauge.internal.result.Source;

/** Finds the measurements that a user names. */
public final class Sources {
    private static final String RECORD = "result.json";

    private Sources() {}

    /** Reads each operand: a file, a run's folder, a folder of those, or several of these with commas between. */
    public static List<Source> read(List<String> operands) {
        List<Path> files = files(operands);
        List<Source> sources = new ArrayList<>();
        for (Path file : files) {
            Source source = Formats.read(new InputFile(file, place(file)));
            for (int earlier = 0; earlier < sources.size(); earlier++) {
                if ((source.ours()
                                && source.result().equals(sources.get(earlier).result()))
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
