package org.linkgauge.internal.transport.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** The bridge gives the JVM back its signals, whichever library has taken them. */
class SignalsIT {
    @TempDir
    Path folder;

    @Test
    void theJvmSurvivesItsOwnFaultsAfterALibraryHasLoadedOpenedConnectedAndClosed() {
        Needs.adapter("bridge");
        Program.run(
                        folder,
                        "cc -shared -fPIC -Wall -Wextra -Werror -o adapter.so -I",
                        Program.ROOT.resolve("native"),
                        Program.ROOT.resolve("benchmarks/src/test/c/takes-signals.c"))
                .exited(0);

        Program.Ran ran = Program.run(
                folder,
                List.of(Program.JAVA, "-Xint", "-cp", Program.JAR + ":" + Program.TARGET.resolve("test-classes")),
                Rank.class.getName(),
                Program.TARGET.resolve("native/liblinkgauge-bridge.so"),
                folder.resolve("adapter.so"));

        assertThat(ran.exited(0).out().lines()).containsExactly("loaded", "opened", "connected", "closed");
    }

    /** Runs in a JVM of its own. */
    static final class Rank {
        private Rank() {}

        public static void main(String[] files) {
            System.load(files[0]);
            long library = Bridge.load(files[1].getBytes(StandardCharsets.UTF_8));
            fault("loaded");
            long link = Bridge.open(library, 0, 2, new byte[0][]);
            fault("opened");
            Bridge.connect(link, 1, new byte[0]);
            fault("connected");
            Bridge.close(link);
            fault("closed");
        }

        /** HotSpot learns of a full stack by a SIGSEGV. */
        private static void fault(String stage) {
            try {
                descend(Integer.MAX_VALUE);
            } catch (StackOverflowError survived) {
                System.out.println(stage);
            }
        }

        private static void descend(int depth) {
            if (depth > 0) {
                descend(depth - 1);
            }
        }
    }
}
