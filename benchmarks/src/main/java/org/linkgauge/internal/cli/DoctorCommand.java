package org.linkgauge.internal.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.ExitStatus;
import org.linkgauge.internal.common.Installation;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.TextFiles;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.TransportOption;
import org.linkgauge.internal.transport.adapter.Mpi;
import org.linkgauge.internal.transport.registry.Transports;

/** {@code linkgauge doctor}. */
final class DoctorCommand implements Subcommand {
    static final Setting<Boolean> THOROUGH = Setting.toggle(
            "thorough",
            "Check every operation at awkward sizes on the first two hosts, and write a file for a bug report.");
    private static final Setting<List<Transport>> TRANSPORT = Setting.list(
            "transport", "LIST", "Probe only these, and fail unless they all work.", Setting.each(Transports::named));
    private static final Setting<Path> OUT = Setting.of("out", "FILE", "The file that --thorough writes.", Path::of)
            .orElse("linkgauge-doctor.txt");

    @Override
    public String name() {
        return "doctor";
    }

    @Override
    public String summary() {
        return "Say which transports, ports and GPUs work, why the others do not, and what to install.";
    }

    @Override
    public List<Setting<?>> settings() {
        List<Setting<?>> all = new ArrayList<>(List.of(
                TRANSPORT,
                THOROUGH,
                VerifyCommand.MAX_SIZE,
                OUT,
                LaunchSettings.CLASS_PATH,
                LaunchSettings.HOSTS,
                LaunchSettings.HOSTFILE,
                LaunchSettings.LAUNCHER,
                LaunchSettings.LAUNCHER_ARG,
                LaunchSettings.SSH,
                LaunchSettings.MPI,
                LaunchSettings.ENV,
                LaunchSettings.CPU,
                LaunchSettings.TIMEOUT));
        all.addAll(TransportSettings.settings());
        return all;
    }

    @Override
    public int run(Invocation invocation) {
        List<Transport> transports = invocation.find(TRANSPORT).orElseGet(Transports::known);
        // Each probe gets only its own options, so those that none takes are refused here.
        TransportSettings.options(invocation, transports);
        List<String> hosts = new LaunchSettings(invocation).hosts();
        BugReport report = new BugReport(invocation, System.getenv());
        if (!invocation.get(THOROUGH)) {
            Stream.of(OUT, VerifyCommand.MAX_SIZE).filter(invocation::has).forEach(setting -> {
                throw new UsageException("--" + setting.name() + " is for --thorough; add that, or leave it out");
            });
            return examine(invocation, transports, hosts, report);
        }
        Path file = invocation.get(OUT);
        requireWritable(file, report);
        try {
            return examine(report.listeningTo(invocation), transports, hosts, report);
        } finally {
            TextFiles.writeAtomically(file, report.text());
            invocation
                    .err()
                    .println(
                            "For a bug report, attach " + file
                                    + ". Passwords, keys and your own variables are withheld; read it first, as it names hosts and folders, and quotes what the ranks printed.");
        }
    }

    private int examine(Invocation invocation, List<Transport> transports, List<String> hosts, BugReport report) {
        long cores = Cpu.allowed().stream().map(Cpu::core).distinct().count();
        invocation
                .out()
                .println("Linkgauge " + Installation.version() + " on " + Host.name() + ": JDK "
                        + System.getProperty("java.version") + ", " + cores
                        + (cores < 2 ? " core, which two ranks must share" : " cores"));
        if (hosts.size() > 2) {
            invocation
                    .out()
                    .println("Transports are tried between " + hosts.get(0) + " and " + hosts.get(1)
                            + "; linkgauge matrix tries all pairs.");
        }
        TransportDoctor doctor = new TransportDoctor(report);
        boolean allWork = true;
        for (Transport transport : transports) {
            Invocation own = withOptionsOf(transport, invocation);
            boolean eachMpi = transport.needsMpiLauncher() && !invocation.has(LaunchSettings.MPI);
            boolean works = !eachMpi && doctor.examine(own, transport, transport.name());
            for (Mpi.Abi abi : eachMpi ? List.of(Mpi.Abi.values()) : List.<Mpi.Abi>of()) {
                works |= doctor.examine(
                        own.with(LaunchSettings.MPI, Names.of(abi)),
                        transport,
                        transport.name() + " (" + Names.of(abi) + ")");
            }
            allWork &= works;
        }
        Invocation plain = withOptionsOf(null, invocation);
        if (transports.stream().anyMatch(Transport::needsGpu)) {
            GpuDoctor.examine(plain);
        }
        int ofData = doctor.conclude(invocation);
        int ofPorts = !hosts.isEmpty() || invocation.get(THOROUGH)
                ? PortDoctor.examine(plain, doctor.devices(), report)
                : ExitStatus.FINE;
        if (ofData == ExitStatus.FINDING || ofPorts == ExitStatus.FINDING) {
            return ExitStatus.FINDING;
        }
        boolean failed = invocation.has(TRANSPORT) && !allWork;
        boolean demanded = invocation.has(TRANSPORT) || invocation.get(THOROUGH);
        return failed || (demanded && Math.max(ofData, ofPorts) == ExitStatus.FAILED)
                ? ExitStatus.FAILED
                : ExitStatus.FINE;
    }

    private static Invocation withOptionsOf(@Nullable Transport transport, Invocation invocation) {
        Invocation own = invocation;
        for (TransportOption option : Transports.options()) {
            own = transport != null && transport.options().contains(option)
                    ? own
                    : own.without(TransportSettings.of(option));
        }
        return own;
    }

    /** The checks take minutes, so a file that cannot be written is refused before them. */
    private static void requireWritable(Path file, BugReport report) {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new UsageException(file + " is no plain file; name one with --out");
        }
        try {
            TextFiles.writeAtomically(file, report.text());
        } catch (RunFailure e) {
            throw new UsageException(RunFailure.explain(e) + "; name another file with --out", e);
        }
    }

    static void report(Invocation invocation, String title, boolean works, String detail) {
        invocation.out().printf(Locale.ROOT, "%-14s %-12s %s%n", title, works ? "working" : "not working", detail);
    }
}
