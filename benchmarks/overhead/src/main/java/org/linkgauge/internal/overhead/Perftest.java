package org.linkgauge.internal.overhead;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.Rank;

/** {@code ib_send_lat}, started by the two ranks of a job, so that it has their hosts, ports and cores. */
public final class Perftest {
    private static final String PROGRAM = "ib_send_lat";
    private static final int ITERATIONS = 10_000;
    private static final int ATTEMPTS = 10;

    private Perftest() {}

    /** A line with its 8-byte latency, or with why there is none. */
    public static String sendLatency(JobSpec spec) {
        String title = PROGRAM + ", 8 B, in other processes: ";
        try (Job job = new Job(spec)) {
            job.start();
            job.connect(Map.of(0, List.of(1), 1, List.of(0)));
            String server = spec.launcher().local() ? "127.0.0.1" : job.host(1);
            String figures = job.askEach(List.of(0, 1), rank -> new Run(spec.options(), rank == 0 ? server : null))
                    .get(0);
            job.finish();
            return title + figures;
        } catch (RunFailure e) {
            return title + e.getMessage();
        }
    }

    /** With no server to call, it is the server. */
    record Run(Map<String, String> options, @Nullable String server) implements Command<String> {
        @Override
        public Class<String> replyType() {
            return String.class;
        }

        @Override
        public String execute(Rank rank) {
            List<String> command = command(rank.link().carrier(1 - rank.number()));
            String output = "";
            // The client fails until the server listens.
            for (int attempt = 0; attempt < (server == null ? 1 : ATTEMPTS); attempt++) {
                Interruption.pause(Duration.ofMillis(server == null ? 0 : 300));
                output = run(command);
                Optional<String[]> row = output.lines()
                        .map(line -> line.strip().split("\\s+"))
                        .filter(cells -> cells.length > 5 && cells[0].equals("8"))
                        .findFirst();
                if (row.isPresent()) {
                    return "mean " + row.get()[5] + " us, median " + row.get()[4] + " us";
                }
            }
            throw new RunFailure(PROGRAM + " (package perftest) failed: " + output.strip());
        }

        private List<String> command(Carrier used) {
            String[] port = requireNonNull(used.device()).split(":", 2);
            List<String> command = new ArrayList<>(List.of(
                    "timeout", "25", PROGRAM, "-F", "-s", "8", "-n", "" + ITERATIONS, "-d", port[0], "-i", port[1]));
            Map<String, String> flags = Map.of("MTU", "--mtu=", "inline", "--inline_size=", "GID", "--gid-index=");
            for (String setting : requireNonNull(used.protocol()).split(", ", -1)) {
                String[] words = setting.split(" ", 2);
                Optional.ofNullable(flags.get(words[0])).ifPresent(flag -> command.add(flag + words[1]));
            }
            Optional.ofNullable(options.get("service-level")).ifPresent(level -> command.add("--sl=" + level));
            Optional.ofNullable(options.get("traffic-class")).ifPresent(value -> command.add("--tclass=" + value));
            Optional.ofNullable(server).ifPresent(command::add);
            return command;
        }

        private static String run(List<String> command) {
            try {
                Process process =
                        new ProcessBuilder(command).redirectErrorStream(true).start();
                return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            } catch (IOException e) {
                throw new RunFailure("cannot start " + PROGRAM + ": " + e.getMessage(), e);
            }
        }
    }
}
