package org.linkgauge.internal.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.linkgauge.internal.platform.host.Proc;

/** The stand-ins for the CUDA driver, NCCL and NVML. {@code src/test/c/gpu/double.h} lists their settings. */
public final class GpuDouble {
    private static Path built;

    private GpuDouble() {}

    /** The start of a command line that runs a program, and all its ranks, on the doubles. */
    public static synchronized List<String> environment(String... settings) {
        Needs.adapter("nccl");
        if (built == null) {
            Path folder = Program.TARGET.resolve("gpu-double");
            Program.Ran ran =
                    Program.run(Program.TARGET, Program.ROOT.resolve("benchmarks/src/test/c/gpu/build"), folder);
            Needs.that(ran.status() == 0, "the headers of scripts/gpu-headers: " + ran.err());
            built = folder;
        }
        return Program.words(List.of("env", "LD_LIBRARY_PATH=" + built), List.of(settings));
    }

    /** Fails if a double has complained in a run that was given {@code --out out}. */
    public static Program.Ran wellUsed(Program.Ran ran) {
        assertThat(log(ran) + ran.err()).doesNotContain("misuse of", "JCuda did not load");
        return ran;
    }

    public static String log(Program.Ran ran) {
        return Proc.read(ran.folder().resolve("out/ranks.log").toString()).orElse("");
    }
}
