package org.linkgauge.internal.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.linkgauge.internal.common.Durations;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.job.control.Ticket;
import org.linkgauge.internal.platform.host.Proc;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.testing.Program;

/**
 * One job and one fault, both drawn from a seed.
 *
 * @param underWay whether the moment counts from the first saved figure, and not from the start
 */
record Trial(
        long seed,
        Site.Start start,
        Fault fault,
        boolean matrix,
        boolean mpi,
        int victim,
        boolean underWay,
        Duration moment) {
    private static final Duration TIMEOUT = Duration.ofSeconds(4);

    /** Too short to end the job, and far longer than any exchange. */
    private static final Duration PAUSE = Duration.ofMillis(1500);

    /** The ranks of a matrix form a chain, so rank 0 is its root, rank 2 a parent that has left the launcher, and rank 3 a leaf. */
    private static final int MATRIX_RANKS = 4;

    /** A matrix may spend a time-out on each step that a cut crosses. */
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    /** The launcher is Linkgauge's own process, and an initiator is the shell, ssh, mpirun or srun between it and a rank. */
    enum Fault {
        KILL_RANK,
        STOP_RANK,
        PAUSE_RANK,
        KILL_LAUNCHER,
        STOP_LAUNCHER,
        END_LAUNCHER,
        KILL_INITIATOR,
        STOP_INITIATOR,
        CUT_LINK,
        CUT_CONTROL,
        /** The control connections between ranks, and not those to the launcher. */
        CUT_TREE,
        FILL_DISK
    }

    /** Seeds in a row take the launchers in turn. The first 12 meet each fault, and any 72 of them meet each fault on each launcher. */
    static Trial of(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int starts = Site.Start.values().length;
        Site.Start start = List.of(Site.Start.values()).get(Math.floorMod(seed, starts));
        Fault fault =
                List.of(Fault.values()).get(Math.floorMod(seed / starts + 2 * (seed % starts), Fault.values().length));
        boolean ofRank = fault == Fault.KILL_RANK || fault == Fault.STOP_RANK || fault == Fault.PAUSE_RANK;
        boolean matrix = random.nextInt(ofRank ? 2 : 4) == 0 || fault == Fault.CUT_TREE;
        // MPI's data cannot be told from its launcher's traffic.
        boolean mpi = (start == Site.Start.OPENMPI || start == Site.Start.MPICH)
                && fault != Fault.CUT_LINK
                && fault != Fault.CUT_TREE;
        boolean underWay = random.nextInt(4) > 0;
        return new Trial(
                seed,
                start,
                fault,
                matrix,
                mpi,
                random.nextInt(matrix ? MATRIX_RANKS : 2),
                underWay,
                Duration.ofMillis(random.nextInt(underWay ? 800 : 2500)));
    }

    /** Fails on a hang, an orphan, an unreadable result, a lost point or a false figure. */
    void check(Site site, Path folder) throws IOException {
        Path disk = Files.createDirectory(folder.resolve("disk"));
        Path out = disk.resolve("out");
        Program.run(folder, "mount -t tmpfs -o size=8m tmpfs", disk).exited(0);
        List<String> job = site.command(start, matrix ? MATRIX_RANKS : 2, folder, arguments());
        try (Program run = Program.start(
                folder,
                List.of(
                        "env",
                        "JDK_JAVA_OPTIONS=-XX:TieredStopAtLevel=1 -Dlinkgauge.fanOut=1 -Djava.io.tmpdir=" + folder),
                job)) {
            if (underWay) {
                Program.awaitThat("a figure is saved", () -> !run.handle().isAlive() || hasFigure(out));
            }
            LockSupport.parkNanos(moment.toNanos());
            assertSecretIsOnNoCommandLine(folder);
            Optional<Aftermath> before = Aftermath.read(out);
            boolean struck = run.handle().isAlive();
            strike(site, run, disk);

            assertThat(run.handle().onExit()).as("no hang").succeedsWithin(PATIENCE);
            Program.Ran ran = run.await();
            Program.assertNothingLeft(folder);
            assertThat(ran.err()).doesNotContain("\tat ");
            // A machine too busy to start a job within the time-out is one more fault. Any other early end is a
            // mistake.
            assertThat(struck
                            || !underWay
                            || ran.status() <= ExitStatus.FINDING
                            || ran.err().contains(" " + Durations.format(TIMEOUT)))
                    .as(ran.err())
                    .isTrue();
            Optional<Aftermath> after = Aftermath.read(out);
            before.ifPresent(earlier -> after.orElseThrow().assertKeeps(earlier));
            assertThat(after.isPresent() || ran.status() != ExitStatus.FINE)
                    .as(ran.err())
                    .isTrue();
            if (ran.err().contains("First point: ")) {
                assertThat(after.orElseThrow().forks())
                        .as("the point that was shown")
                        .isNotEmpty();
            }
            after.ifPresent(it -> it.assertHonest(ran.status(), forks(), PAUSE));
            if (fault == Fault.CUT_TREE && underWay) {
                assertThat(after.orElseThrow().result().state()).as(ran.err()).isEqualTo(Result.State.COMPLETE);
            }
            boolean blameless = fault == Fault.CUT_TREE || (fault == Fault.STOP_LAUNCHER && start != Site.Start.DIRECT);
            if (blameless && struck && underWay) {
                assertThat(after.orElseThrow().result().findings())
                        .as("no rank is to blame")
                        .noneMatch(finding -> finding.kind().startsWith("dead"));
            }
            Matcher rescued = Pattern.compile("what was measured is in (\\S+)/result.json")
                    .matcher(ran.err());
            if (rescued.find()) {
                after.ifPresent(Aftermath.read(Path.of(rescued.group(1))).orElseThrow()::assertKeeps);
            }
            System.out.println(this + (struck ? " -> " : " came too late -> ") + ran.status() + " "
                    + ran.err()
                            .lines()
                            .filter(line -> line.startsWith("linkgauge: "))
                            .findFirst()
                            .orElse(""));

        } finally {
            Program.startedIn(folder).forEach(ProcessHandle::destroyForcibly);
            Program.run(folder, "umount --lazy", disk).exited(0);
            if (fault == Fault.CUT_LINK || fault == Fault.CUT_CONTROL || fault == Fault.CUT_TREE) {
                site.cut(start, List.of());
            }
            site.settle(start);
        }
    }

    private int forks() {
        return start == Site.Start.DIRECT ? 1 : 2;
    }

    private List<String> arguments() {
        return Program.words(
                matrix
                        ? "matrix --pattern pingpong --size 8,64,512,4K --min-runtime 40ms"
                        : "run --size 1..128 --warmup 0 --min-runtime 40ms --forks " + forks(),
                "--out disk/out --timeout " + TIMEOUT.toSeconds() + "s",
                mpi ? "--transport mpi" : "--wait block --ip 6");
    }

    private static boolean hasFigure(Path out) {
        try {
            return Aftermath.read(out)
                    .filter(it -> !it.forks().isEmpty() || !it.cells().isEmpty())
                    .isPresent();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void strike(Site site, Program run, Path disk) throws IOException {
        Path folder = run.folder();
        Supplier<Optional<ProcessHandle>> rank = () -> Program.findRank(folder, victim);
        Supplier<Optional<ProcessHandle>> launcher = () -> start == Site.Start.DIRECT
                ? Program.findRank(folder, 0)
                : Optional.of(run.handle()).filter(Trial::isJava);
        Supplier<Optional<ProcessHandle>> initiator = () -> start == Site.Start.DIRECT
                ? run.handle().children().findFirst()
                : launcher.get()
                        .flatMap(it ->
                                it.children().filter(child -> !isJava(child)).findFirst());
        switch (fault) {
            case KILL_RANK -> signal(run, rank, "KILL");
            case PAUSE_RANK ->
                signal(run, rank, "STOP").ifPresent(stopped -> {
                    LockSupport.parkNanos(PAUSE.toNanos());
                    kill(folder, "CONT", stopped);
                });
            case KILL_LAUNCHER -> signal(run, launcher, "KILL");
            case END_LAUNCHER -> signal(run, launcher, "TERM");
            case KILL_INITIATOR -> signal(run, initiator, "KILL");
            case STOP_LAUNCHER -> signal(run, launcher, "STOP").ifPresent(stopped -> resume(folder, stopped));
            case STOP_RANK, STOP_INITIATOR ->
                signal(run, fault == Fault.STOP_RANK ? rank : initiator, "STOP")
                        // Linkgauge cannot end what the user's own mpirun has started.
                        .filter(unused -> start == Site.Start.DIRECT)
                        .ifPresent(stopped -> resume(folder, stopped));
            case CUT_LINK -> site.cut(start, Site.DATA);
            case CUT_CONTROL -> site.cut(start, Site.CONTROL);
            case CUT_TREE -> {
                List<String> ports = site.tree(start);
                System.out.println(ports.size() / 2 + " ports of the tree are cut");
                site.cut(start, ports);
            }
            case FILL_DISK ->
                Program.run(folder, "dd if=/dev/zero bs=4k", List.of("of=" + disk.resolve("ballast")))
                        .exited(1);
        }
    }

    /** Signals the target as soon as there is one, unless the run has ended by then. */
    private static Optional<ProcessHandle> signal(
            Program run, Supplier<Optional<ProcessHandle>> target, String signal) {
        while (run.handle().isAlive()) {
            Optional<ProcessHandle> found = target.get();
            if (found.isPresent() && kill(run.folder(), signal, found.get())) {
                return found;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        }
        return Optional.empty();
    }

    /** As after Ctrl-Z and a coffee: the ranks have given up by then. */
    private static void resume(Path folder, ProcessHandle stopped) {
        stopped.onExit()
                .completeOnTimeout(stopped, 2 * TIMEOUT.toMillis() + 1000, TimeUnit.MILLISECONDS)
                .join();
        if (stopped.isAlive()) {
            kill(folder, "CONT", stopped);
        }
    }

    private static boolean kill(Path folder, String signal, ProcessHandle target) {
        return Program.run(folder, List.of("sh", "-c", "kill -" + signal + " " + target.pid()))
                        .status()
                == 0;
    }

    private static boolean isJava(ProcessHandle process) {
        return process.info().command().orElse("").endsWith("/java");
    }

    /** The tickets of the jobs that run in a folder, and their secrets. */
    static List<String> secrets(Path folder) {
        return Program.startedIn(folder).stream()
                .flatMap(process -> Program.environment(process).stream())
                .filter(variable -> variable.startsWith(Ticket.VARIABLE + "="))
                .map(variable -> variable.split("=", 2)[1])
                .flatMap(ticket -> Stream.of(ticket, Ticket.decode(ticket).secret()))
                .toList();
    }

    private static void assertSecretIsOnNoCommandLine(Path folder) {
        List<String> secrets = secrets(folder);
        for (ProcessHandle process : Program.startedIn(folder)) {
            String words = Proc.read("/proc/" + process.pid() + "/cmdline").orElse("");
            assertThat(secrets).noneMatch(words::contains);
        }
    }
}
