package org.linkgauge.internal.cli;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The entry of {@code benchmarks.jar}. A Linkgauge command runs as usual, long options alone mean {@code run}, and
 * anything else is a command line for plain JMH.
 */
public final class JarMain {
    private static final String UNSAFE_PROPERTY = "sun.misc.unsafe.memory.access";

    private JarMain() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        String first = arguments.length == 0 ? "" : arguments[0];
        if (first.equals("--help")
                || first.equals("--version")
                || Cli.COMMANDS.stream().anyMatch(command -> command.name().equals(first))) {
            Main.main(arguments);
        } else if (first.startsWith("--")) {
            Main.main(Stream.concat(Stream.of("run"), Stream.of(arguments)).toArray(String[]::new));
        } else if (System.getProperty(UNSAFE_PROPERTY) != null
                || Runtime.version().feature() < 24) {
            org.openjdk.jmh.Main.main(forJmh(arguments).toArray(String[]::new));
        } else {
            System.exit(restartWithoutWarnings(arguments));
        }
    }

    private static List<String> forJmh(String[] arguments) {
        return JmhArguments.complete(
                List.of(arguments), warning -> System.err.println("linkgauge: warning: " + warning));
    }

    /** JDK 24 and later warn of JMH 1.37 unless the command line says otherwise. JMH's forks inherit the options. */
    private static int restartWithoutWarnings(String[] arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-D" + UNSAFE_PROPERTY + "=allow"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), org.openjdk.jmh.Main.class.getName()));
        command.addAll(forJmh(arguments));
        Process jmh = new ProcessBuilder(command).inheritIO().start();
        Runtime.getRuntime().addShutdownHook(new Thread(jmh::destroy));
        return jmh.waitFor();
    }
}
