package org.linkgauge.internal.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Builds {@code src/test/c/exercise.c} with an adapter, under AddressSanitizer and UndefinedBehaviorSanitizer. */
public final class Exercise {
    public static final String PASSED = "(?s)(.*rank \\d passed){3}.*";

    private Exercise() {}

    /** The program is {@code exercise} in the folder. CPPFLAGS and LDFLAGS are honoured, as by native/build. {@code doubles} are further files of {@code src/test/c}. */
    public static Path build(Path folder, String compiler, String adapter, String libraries, String... doubles) {
        Path program = folder.resolve("exercise");
        Program.run(
                        folder,
                        compiler,
                        "-std=c11 -O1 -g -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -I",
                        Program.ROOT.resolve("native"),
                        System.getenv().getOrDefault("CPPFLAGS", ""),
                        Program.ROOT.resolve("benchmarks/src/test/c/exercise.c"),
                        Stream.of(".c", "_link.c")
                                .map(ending -> Program.ROOT.resolve("native/" + adapter + ending))
                                .filter(Files::exists)
                                .toList(),
                        Stream.of(doubles)
                                .map(Program.ROOT.resolve("benchmarks/src/test/c")::resolve)
                                .toList(),
                        "-o",
                        program,
                        System.getenv().getOrDefault("LDFLAGS", ""),
                        libraries)
                .exited(0);
        return program;
    }
}
