package org.linkgauge.internal.job.launch;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.job.rank.RankMain;

/** The command line of a rank: the same under every launcher and on every host. */
public record RankProgram(Path jdk, List<String> jvmArgs, Map<String, String> environment, List<String> ownOptions) {
    public RankProgram(Path jdk, List<String> jvmArgs, Map<String, String> environment) {
        this(jdk, jvmArgs, environment, Installation.rankOptions());
    }

    public static RankProgram standard() {
        return new RankProgram(Path.of(System.getProperty("java.home")), List.of(), Map.of());
    }

    /** Our rules have the JIT put off all but our own hot path, which would leave a user's transport unoptimized. */
    RankProgram withUsualJit() {
        return new RankProgram(
                jdk,
                jvmArgs,
                environment,
                ownOptions.stream().filter(option -> !delaysJit(option)).toList());
    }

    /** Whether this JVM runs by those rules. */
    public static boolean jitIsDelayedHere() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments().stream().anyMatch(RankProgram::delaysJit);
    }

    private static boolean delaysJit(String option) {
        return option.matches("-XX:.*Threshold.*");
    }

    /** The variables go through {@code env}, since ssh forwards none and each other launcher has its own way. */
    List<String> command(List<String> launcherVariables) {
        return command(launcherVariables, RankMain.class);
    }

    List<String> command(List<String> launcherVariables, Class<?> main) {
        List<String> command = new ArrayList<>(List.of("/usr/bin/env"));
        Installation.ownAdapters().ifPresent(folder -> command.add(Installation.ADAPTERS + "=" + folder));
        environment.forEach((name, value) -> command.add(name + "=" + value));
        command.addAll(launcherVariables);
        command.add(jdk.resolve("bin/java").toString());
        command.addAll(ownOptions);
        Path sharedClasses = Installation.folder().resolve("linkgauge.jsa");
        if (Files.exists(sharedClasses)) {
            command.add("-XX:SharedArchiveFile=" + sharedClasses);
        }
        command.addAll(jvmArgs);
        command.addAll(List.of("-cp", classPath(), main.getName()));
        return command;
    }

    private static String classPath() {
        return Arrays.stream(System.getProperty("java.class.path").split(":", -1))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(":"));
    }
}
