package org.linkgauge.internal.cli;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.Json;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;

/** The {@code linkgauge} program. */
public final class Main {
    private static final long WIND_DOWN_SECONDS = 10;

    private Main() {}

    public static void main(String[] arguments) {
        run(Cli.COMMANDS, List.of(arguments));
    }

    static void run(List<Subcommand> commands, List<String> arguments) {
        Locale.setDefault(Locale.ROOT);
        // Every option is text to picocli, which would otherwise load its converters for dates and databases.
        System.setProperty("picocli.converters.excludes", "java.*");
        // Jackson's first use takes as long as reading the options, so another core does it meanwhile.
        CompletableFuture<?> unused = CompletableFuture.runAsync(
                () -> List.of(Result.class, Point.class).forEach(Json.MAPPER::writerFor));
        CompletableFuture<Integer> status = new CompletableFuture<>();

        Runtime.getRuntime().addShutdownHook(new Thread(() -> windDown(status)));
        try {
            status.complete(new Cli(commands, writer(System.out), writer(System.err)).run(arguments));
        } catch (RuntimeException | Error error) {
            if (RunFailure.expected(error)) {
                System.err.println("linkgauge: " + RunFailure.explain(error));
            } else {
                error.printStackTrace(System.err);
            }
            status.complete(ExitStatus.FAILED);
        }
        System.exit(status.join());
    }

    /** On a signal, lets the command end its ranks and save its result, and exits with its status and not the JVM's. */
    private static void windDown(CompletableFuture<Integer> status) {
        if (!status.isDone()) {
            Interruption.request();
            Runtime.getRuntime()
                    .halt(status.completeOnTimeout(ExitStatus.FAILED, WIND_DOWN_SECONDS, TimeUnit.SECONDS)
                            .join());
        }
    }

    private static PrintWriter writer(PrintStream stream) {
        return new PrintWriter(stream, true, StandardCharsets.UTF_8);
    }
}
