package org.linkgauge.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.result.Disturbance;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.Needs;
import org.linkgauge.internal.testing.Program;

/** A job that breaks says where and why, keeps what it has measured, and leaves no process behind. */
class FaultsIT {
    static final String LONG_RUN = "run --out out --forks 1 --warmup 0 --min-runtime 1s --size 1..1M --timeout 4s";

    @TempDir
    Path folder;

    static void assertBrokeOff(Program.Ran ran, String... words) {
        assertThat(ran.exited(3).message()).contains(words);
        assertThat(ran.result().state()).isEqualTo(Result.State.FAILED);
        assertThat(ran.result().points().get(0).status()).isEqualTo(Point.Status.OK);
        assertThat(ran.result().points()).last().extracting(Point::figures).isNull();
        assertThat(ran.folder().resolve("out/summary.csv")).content().contains(",ok,");
        Program.assertNothingLeft(ran.folder());
    }

    @ParameterizedTest
    @CsvSource({
        "tcp,KILL,killed by signal 9",
        "tcp,STOP,stopped answering",
        "openmpi,KILL,ended unexpectedly",
        "openmpi,STOP,stopped answering",
        "mpich,STOP,stopped answering"
    })
    void namesARankThatDiesOrStops(String library, String signal, String cause) {
        if (!library.equals("tcp")) {
            Needs.mpi(library);
        }
        try (Program run = Program.start(
                folder, Program.command(LONG_RUN, library.equals("tcp") ? "" : "--transport mpi --mpi " + library))) {
            Program.signal(folder, signal, Program.rank(run.awaitFirstPoint().folder(), 1));
            Program.Ran ran = run.await();

            assertBrokeOff(ran, "rank 1 on " + Host.name(), cause);
            assertThat(ran.result().points())
                    .filteredOn(point -> point.status() == Point.Status.FAILED)
                    .singleElement()
                    .extracting(Point::figures)
                    .isNull();
        }
    }

    @Test
    void measuresAPointAgainIfARankWasSuspendedInIt() {
        try (Program run = Program.start(folder, Program.command(LONG_RUN.replace("1..1M", "1,2")))) {
            ProcessHandle rank = Program.rank(run.awaitFirstPoint().folder(), 1);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(300));
            Program.signal(folder, "STOP", rank);
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(2));
            Program.signal(folder, "CONT", rank);

            assertThat(run.await().exited(0).result().points())
                    .allMatch(point -> point.forks().get(0).samples().maxNs() < TimeUnit.SECONDS.toNanos(2))
                    .noneMatch(point -> point.disturbances().contains(Disturbance.SUSPENDED));
        }
    }

    @Test
    void controlCSavesThePointsAndEndsTheRanks() {
        // A terminal signals the whole process group; a background job would inherit SIGINT as ignored.
        try (Program run = Program.start(folder, "env --default-signal=INT setsid", Program.command(LONG_RUN))) {
            Program.run(
                            folder,
                            List.of(
                                    "bash",
                                    "-c",
                                    "kill -INT -- -"
                                            + run.awaitFirstPoint().handle().pid()))
                    .exited(0);

            assertBrokeOff(run.await(), "interrupted");
        }
    }

    @Test
    void aKilledLauncherLeavesItsResultAndNoRankEvenAStoppedOne() {
        try (Program run = Program.start(folder, Program.command(LONG_RUN))) {
            Program.signal(folder, "STOP", Program.rank(run.awaitFirstPoint().folder(), 1));
            run.handle().destroyForcibly();

            assertThat(run.await().result().points().get(0).figures()).isNotNull();
            Program.assertNothingLeft(folder);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--port", "--control-port"})
    void namesAPortThatIsTaken(String option) throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Program.Ran ran = Program.linkgauge(folder, "run --out out", option, taken.getLocalPort())
                    .exited(3);

            assertThat(ran.message()).contains("port " + taken.getLocalPort(), "already in use", option, Host.name());
            Program.assertNothingLeft(folder);
        }
    }

    @Test
    void quotesARankThatCannotStart() {
        assertThat(Program.linkgauge(folder, "run --out out --jvm-arg=-XX:+NoSuchThing")
                        .exited(3)
                        .message())
                .contains("did not start", "NoSuchThing");
    }
}
