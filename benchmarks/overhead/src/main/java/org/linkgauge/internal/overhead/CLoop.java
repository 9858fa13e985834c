package org.linkgauge.internal.overhead;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.rank.Command;
import org.linkgauge.internal.job.rank.Rank;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.transport.adapter.Mpi;

/** A plain C loop between ranks 0 and 1 of a job. It runs on their pinned threads, over a connection of its own. */
final class CLoop {
    private static final List<Integer> BOTH = List.of(0, 1);
    private static final int ADDRESS_BYTES = 8192;

    /** In a rank: its open loops, by name. */
    private static final Map<String, End> ENDS = new HashMap<>();

    private final Job job;
    private final String name;

    /** The functions of {@code loop.h}. */
    interface Functions extends Library {
        Pointer loop_open(int rank, String options, String hint, byte[] address);

        void loop_connect(Pointer channel, int rank, byte[] address);

        double loop_run(Pointer channel, int rank, long size, int window, long warmup, long timed);
    }

    private record End(Functions functions, Pointer channel) {}

    CLoop(Job job, JobSpec spec, String name) {
        this.job = job;
        this.name = name;
        String library = spec.transport().needsMpiLauncher()
                ? Names.of(Mpi.find(spec.options().get(Mpi.OPTION)).abi())
                : spec.transport().name();
        Path file = Installation.nativeLibrary("loop-" + library);
        if (!Files.exists(file)) {
            throw new UsageException("there is no C loop for " + library);
        }
        String options = spec.options().entrySet().stream()
                .map(option -> "\n" + option.getKey() + "=" + option.getValue())
                .collect(Collectors.joining());
        List<String> addresses = job.askEach(BOTH, rank -> new Open(name, file.toString(), options));
        job.askEach(BOTH, rank -> new Connect(name, addresses.get(1 - rank)));
    }

    /** The one-way time per message, as rank 0 measures it. */
    double latencyNs(Workload workload, long warmup, long timed) {
        return job.askEach(BOTH, rank -> new Run(name, workload.sizeBytes(), workload.window(), warmup, timed))
                .get(0);
    }

    record Open(String name, String file, String options) implements Command<String> {
        @Override
        public Class<String> replyType() {
            return String.class;
        }

        @Override
        public String execute(Rank rank) {
            Functions functions = Native.load(file, Functions.class);
            String hint = new String(rank.link().address(1 - rank.number()), StandardCharsets.UTF_8);
            Carrier used = rank.link().carrier(1 - rank.number());
            String all = options + "\nused-protocol=" + used.protocol() + "\nused-device=" + used.device();
            byte[] address = new byte[ADDRESS_BYTES];
            ENDS.put(name, new End(functions, functions.loop_open(rank.number(), all, hint, address)));
            return Base64.getEncoder().encodeToString(address);
        }
    }

    record Connect(String name, String address) implements Command.Plain {
        @Override
        public void perform(Rank rank) {
            End end = requireNonNull(ENDS.get(name));
            end.functions()
                    .loop_connect(
                            end.channel(), rank.number(), Base64.getDecoder().decode(address));
        }
    }

    record Run(String name, long sizeBytes, int window, long warmup, long timed) implements Command<Double> {
        @Override
        public Class<Double> replyType() {
            return Double.class;
        }

        @Override
        public Double execute(Rank rank) {
            End end = requireNonNull(ENDS.get(name));
            return end.functions().loop_run(end.channel(), rank.number(), sizeBytes, window, warmup, timed);
        }
    }
}
