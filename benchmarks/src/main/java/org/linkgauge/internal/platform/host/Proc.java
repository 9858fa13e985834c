package org.linkgauge.internal.platform.host;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Reads the small files of /proc and /sys, any of which a kernel or a container may lack. */
public final class Proc {
    private Proc() {}

    public static Optional<String> read(String file) {
        try {
            return Optional.of(new String(Files.readAllBytes(Path.of(file)), StandardCharsets.UTF_8).strip());
        } catch (IOException absent) {
            return Optional.empty();
        }
    }

    /** The value of the first line of the form "name: value". */
    public static Optional<String> field(String file, String name) {
        return read(file).stream()
                .flatMap(String::lines)
                .map(line -> line.split(":", 2))
                .filter(parts -> parts.length == 2 && parts[0].strip().equals(name))
                .map(parts -> parts[1].strip())
                .findFirst();
    }

    /** Where a symbolic link points. */
    public static Optional<String> link(String file) {
        try {
            return Optional.of(Files.readSymbolicLink(Path.of(file)).toString());
        } catch (IOException absent) {
            return Optional.empty();
        }
    }

    /** The names in a folder, sorted. */
    public static List<String> list(String folder) {
        String[] names = new File(folder).list();
        return names == null ? List.of() : Arrays.stream(names).sorted().toList();
    }
}
