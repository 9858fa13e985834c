package org.linkgauge.internal.common;

import static java.util.Objects.requireNonNull;

import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Where this copy of Linkgauge is, and which version. Every host of a job needs it at the same path. */
public final class Installation {
    /** The environment variable that names a folder of adapters that a user has built. */
    public static final String ADAPTERS = "LINKGAUGE_ADAPTERS";

    /** The file in such a folder that names the build which made it. */
    public static final String BUILT_BY = "built-by";

    private static final String VERSION =
            TextFiles.resource("linkgauge.version").orElseThrow().strip();

    private Installation() {}

    public static String version() {
        return VERSION;
    }

    /** The version and the commit that it was built from. */
    public static String build() {
        return version() + " (commit "
                + TextFiles.resource("linkgauge.commit")
                        .map(String::strip)
                        .filter(commit -> !commit.isEmpty())
                        .orElse("unknown")
                + ")";
    }

    /** The options that the JVM of every rank needs. */
    public static List<String> rankOptions() {
        return TextFiles.resource("rank.options")
                .orElseThrow()
                .lines()
                .filter(line -> line.startsWith("-"))
                .toList();
    }

    /** The folder that holds the jar. */
    public static Path folder() {
        try {
            Path code = Path.of(Installation.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return requireNonNull(code.getParent());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The file of a native library of ours. It exists only if the build found what it needs. */
    public static Path nativeLibrary(String name) {
        String file = "liblinkgauge-" + name + ".so";
        ownAdapters().ifPresent(Installation::requireOfThisBuild);
        return ownAdapters()
                .map(own -> own.resolve(file))
                .filter(Files::exists)
                .orElse(folder().resolve("native").resolve(file));
    }

    /** The folder of adapters that come before those of the installation. A wrong one would silently measure another library. */
    public static Optional<Path> ownAdapters() {
        Optional<Path> own = Optional.ofNullable(System.getenv(ADAPTERS))
                .filter(text -> !text.isEmpty())
                .map(text -> Path.of(text).toAbsolutePath());
        if (own.isPresent() && !Files.isDirectory(own.get())) {
            throw new UsageException(
                    ADAPTERS + " names " + own.get()
                            + ", which is no folder here; run 'linkgauge build-adapters --out DIR' first, on a file system that all hosts share");
        }
        return own;
    }

    /** The bridge and the adapters call each other through a table that any version may change. */
    private static void requireOfThisBuild(Path adapters) {
        Path stamp = adapters.resolve(BUILT_BY);
        String builder = Files.exists(stamp) ? TextFiles.read("stamp", stamp).strip() : build();
        if (!builder.equals(build())) {
            throw new UsageException("the adapters in " + adapters + " are those of Linkgauge " + builder
                    + ", and this is " + build() + "; run 'linkgauge build-adapters' again");
        }
    }

    /** Where the adapters' sources are, in the unpacked archive or in a checkout. */
    public static Optional<Path> adapterSources() {
        return Stream.of("../native", "../../native")
                .map(path -> folder().resolve(path).normalize())
                .filter(sources -> Files.exists(sources.resolve("adapter.h")))
                .findFirst();
    }
}
