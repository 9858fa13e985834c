package org.linkgauge.internal.cli;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.format.text.ProgressBar;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.rank.Schedule;
import org.linkgauge.internal.measure.record.JobFrame;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.sweep.Plan;
import org.linkgauge.internal.measure.sweep.Sweeps;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Result;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.adapter.Mpi;
import org.linkgauge.internal.transport.registry.Transports;

/** {@code linkgauge doctor}. Each probe is a real exchange between child processes, so a crash is only a finding. */
final class DoctorCommand implements Subcommand {
    private static final Setting<List<Transport>> TRANSPORT = Setting.list(
            "transport", "LIST", "Probe only these, and fail unless they all work.", Setting.each(Transports::named));
    private static final Schedule ONE_EXCHANGE = Schedule.of(Duration.ZERO, Duration.ZERO, 1);

    @Override
    public String name() {
        return "doctor";
    }

    @Override
    public String summary() {
        return "Say which transports and GPUs work here, why the others do not, and what to install.";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(
                TRANSPORT,
                LaunchSettings.CLASS_PATH,
                LaunchSettings.HOSTS,
                LaunchSettings.HOSTFILE,
                LaunchSettings.LAUNCHER,
                LaunchSettings.LAUNCHER_ARG,
                LaunchSettings.SSH,
                LaunchSettings.MPI,
                LaunchSettings.ENV,
                LaunchSettings.TIMEOUT);
    }

    @Override
    public int run(Invocation invocation) {
        PrintWriter out = invocation.out();
        long cores = Cpu.allowed().stream().map(Cpu::core).distinct().count();
        out.println("Linkgauge " + Installation.version() + " on " + Host.name() + ": JDK "
                + System.getProperty("java.version") + ", " + cores
                + (cores < 2 ? " core, which two ranks must share" : " cores"));
        boolean allWork = true;
        List<Transport> transports = invocation.find(TRANSPORT).orElseGet(Transports::known);
        for (Transport transport : transports) {
            boolean eachMpi = transport.needsMpiLauncher() && !invocation.has(LaunchSettings.MPI);
            boolean works = !eachMpi && probe(invocation, transport, transport.name());
            for (Mpi.Abi abi : eachMpi ? List.of(Mpi.Abi.values()) : List.<Mpi.Abi>of()) {
                works |= probe(
                        invocation.with(LaunchSettings.MPI, Names.of(abi)),
                        transport,
                        transport.name() + " (" + Names.of(abi) + ")");
            }
            allWork &= works;
        }
        if (transports.stream().anyMatch(Transport::needsGpu)) {
            GpuDoctor.examine(invocation);
        }
        return allWork || !invocation.has(TRANSPORT) ? ExitStatus.FINE : ExitStatus.FAILED;
    }

    private boolean probe(Invocation invocation, Transport transport, String title) {
        String memory = transport.needsGpu() ? "device" : "host";
        Plan probe = new Plan(
                List.of(Patterns.PING_PONG), MemoryPair.parseList(memory), List.of(65_536L), null, 1, ONE_EXCHANGE);
        Recording recording = new Recording(new Recording.Heading(name(), List.of(), "", Map.of()), result -> {});
        recording.plan(Sweeps.planned(probe, List.of(transport)));
        JobSpec job = new LaunchSettings(invocation.with(SweepSettings.MEMORY, memory))
                .jobs(List.of(transport), hosts -> 2)
                .get(0);
        new Sweeps(probe, new JobFrame(recording, lines -> {}, (path, content) -> {}), ProgressBar.silent())
                .measure(job);
        Interruption.check();
        Result result = recording.finish();
        Point point = result.points().get(0);
        Route route = point.route();
        boolean works = result.failures().isEmpty() && point.status() == Point.Status.OK;
        String detail = works
                ? route.library()
                        + (route.protocol() == null ? "" : " over " + route.protocol())
                        + (route.srcDevice() == null ? "" : " (" + route.srcDevice() + ")")
                : result.failures().stream()
                        .map(failure -> failure.split(": ", 2)[1])
                        .findFirst()
                        .orElse(String.valueOf(point.reason()));
        report(invocation, title, works, detail);
        return works;
    }

    static void report(Invocation invocation, String title, boolean works, String detail) {
        invocation.out().printf(Locale.ROOT, "%-14s %-12s %s%n", title, works ? "working" : "not working", detail);
    }
}
