package org.linkgauge.internal.common;

import static java.util.Objects.requireNonNull;

import java.net.URISyntaxException;
import java.nio.file.Path;

/** Where this copy of Linkgauge is, and which version. Every host of a job needs it at the same path. */
public final class Installation {
    private Installation() {}

    public static String version() {
        return TextFiles.resource("linkgauge.version").orElseThrow().strip();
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
        return folder().resolve("native").resolve("liblinkgauge-" + name + ".so");
    }
}
