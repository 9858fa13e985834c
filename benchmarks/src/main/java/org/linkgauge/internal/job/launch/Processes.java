package org.linkgauge.internal.job.launch;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.linkgauge.internal.common.BoundedLog;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.platform.host.Proc;

/** The processes that a launcher started for one job, and what they print. Closing it ends them all. */
public final class Processes implements AutoCloseable {
    /** In place of a rank, for a process such as mpirun that stands for all of them. */
    public static final int ALL_RANKS = -1;

    private static final int LOG_CHARACTERS = 128 << 10;
    private static final int QUOTED_LINES = 5;
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final List<Child> children = new ArrayList<>();
    private final List<Path> startFiles = new ArrayList<>();

    private record Child(int rank, String name, Process process, BoundedLog log, Thread reader) {}

    /** Starts a process for a rank or for {@link #ALL_RANKS}. {@code name} stands for it in messages. */
    Process start(int rank, String name, ProcessBuilder builder) {
        try {
            Process process = builder.redirectErrorStream(true).start();
            BoundedLog log = new BoundedLog(LOG_CHARACTERS);
            Thread reader = new Thread(() -> collect(process, log), "linkgauge-output");
            reader.setDaemon(true);
            reader.start();
            children.add(new Child(rank, name, process, log, reader));
            return process;
        } catch (IOException e) {
            String reason = RunFailure.explain(Objects.requireNonNullElse(e.getCause(), e));
            throw new RunFailure(
                    "cannot start " + builder.command().get(0) + " (" + reason + "); is it installed, and on PATH?", e);
        }
    }

    /** Notes a file that is needed only until all ranks have joined. */
    void deleteOnceJoined(Path file) {
        startFiles.add(file);
    }

    /** Called when all ranks have joined, or never will. */
    public void joined() {
        startFiles.removeIf(file -> file.toFile().delete());
    }

    /** The ranks whose processes have ended; {@link #ALL_RANKS} may be among them. */
    public List<Integer> ended() {
        return children.stream()
                .filter(child -> !child.process().isAlive())
                .map(Child::rank)
                .toList();
    }

    /** How mpirun or srun ended, if a signal ended it. */
    public Optional<String> starterKilled() {
        return children.stream()
                .filter(child -> child.rank() == ALL_RANKS && signal(child) > 0)
                .map(child -> child.name() + " was " + ending(child))
                .findFirst();
    }

    /** What the process of a rank has to say about a failure: how it ended, if it has, and what it printed. */
    public String testimony(int rank) {
        for (Child child : children) {
            if (child.rank() == rank || child.rank() == ALL_RANKS) {
                waitWhile(() -> child.reader().isAlive() || child.process().isAlive(), Duration.ofMillis(300));
                String printed = child.log().lines().stream()
                        .map(String::strip)
                        .filter(line -> line.chars().anyMatch(Character::isLetter) && !line.equals("Killed"))
                        .limit(QUOTED_LINES)
                        .collect(Collectors.joining(" "));
                String words = Stream.of(ending(child), printed)
                        .filter(part -> !part.isEmpty())
                        .collect(Collectors.joining(": "));
                return words.isEmpty() ? "" : " (" + words + ")";
            }
        }
        return "";
    }

    /** All that the processes printed. */
    public List<String> output() {
        return children.stream()
                .flatMap(child -> child.log().lines().stream()
                        .map(line -> (child.rank() == ALL_RANKS ? child.name() : "rank " + child.rank()) + ": " + line))
                .toList();
    }

    /** Gives dismissed ranks and their launcher time to end by themselves. */
    public void awaitExit(Duration patience) {
        waitWhile(() -> children.stream().anyMatch(child -> child.process().isAlive()), patience);
    }

    /**
     * Closing a rank's standard input makes its shell kill it, and SIGTERM makes mpirun and srun kill theirs, on any
     * host and even if they are stopped. Whatever is left here after that gets SIGKILL.
     */
    @Override
    public void close() {
        List<Child> alive =
                children.stream().filter(child -> child.process().isAlive()).toList();
        List<ProcessHandle> family = alive.stream()
                .flatMap(child -> Stream.concat(
                        Stream.of(child.process().toHandle()), child.process().descendants()))
                .toList();
        for (Child child : alive) {
            try {
                child.process().getOutputStream().close();
            } catch (IOException alreadyGone) {
                continue;
            }
            if (child.rank() == ALL_RANKS) {
                child.process().toHandle().destroy();
            }
        }
        awaitExit(GRACE);
        // A suspended srun that is merely killed never gives its nodes back.
        if (alive.stream()
                .map(Child::process)
                .filter(Process::isAlive)
                .map(Processes::resume)
                .toList()
                .contains(true)) {
            awaitExit(GRACE);
        }
        family.forEach(ProcessHandle::destroyForcibly);
        awaitExit(GRACE);
        joined();
    }

    /** Lets a process go on if it is suspended, and says whether it was. Java has no call for SIGCONT. */
    private static boolean resume(Process process) {
        if (!Proc.field("/proc/" + process.pid() + "/status", "State")
                .orElse("")
                .startsWith("T")) {
            return false;
        }
        try {
            new ProcessBuilder("/bin/sh", "-c", "kill -CONT " + process.pid()).start();
            return true;
        } catch (IOException noShell) {
            return false;
        }
    }

    private static String ending(Child child) {
        if (child.process().isAlive()) {
            return "";
        }
        return signal(child) > 0
                ? "killed by signal " + signal(child)
                : child.name() + " exited with status " + child.process().exitValue();
    }

    private static int signal(Child child) {
        int status = child.process().isAlive() ? 0 : child.process().exitValue();
        return status > 128 && status < 160 ? status - 128 : 0;
    }

    private static void collect(Process process, BoundedLog log) {
        try (BufferedReader reader = process.inputReader(StandardCharsets.UTF_8)) {
            log.addAll(reader);
        } catch (IOException e) {
            log.add("cannot read further: " + e.getMessage());
        }
    }

    private static void waitWhile(BooleanSupplier condition, Duration patience) {
        long deadlineNs = System.nanoTime() + patience.toNanos();
        while (condition.getAsBoolean() && System.nanoTime() - deadlineNs < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }
}
