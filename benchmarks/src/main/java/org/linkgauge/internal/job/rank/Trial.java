package org.linkgauge.internal.job.rank;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Carrier;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.engine.pattern.Loop;
import org.linkgauge.internal.engine.pattern.Meeting;
import org.linkgauge.internal.engine.pattern.PacedProbe;
import org.linkgauge.internal.engine.pattern.Pattern;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.engine.pattern.Role;
import org.linkgauge.internal.engine.pattern.Stopwatch;
import org.linkgauge.internal.engine.pattern.TransferFactory;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.host.Interference;
import org.linkgauge.internal.platform.host.TcpTraffic;
import org.linkgauge.internal.result.Samples;
import org.linkgauge.internal.transport.registry.Transports;

/** One rank's part in one point. */
public final class Trial implements AutoCloseable {
    /** Asking whether this much is free takes longer than a short point. */
    private static final long SMALL_BYTES = 4 << 20;

    private final Link link;
    private final TrialCommands.Prepare order;
    private final TransferFactory transfers;
    private final Loop loop;
    private final @Nullable NvLinkMeter nvLink;
    private final Interference.Meter meter = new Interference.Meter();
    private final @Nullable TcpTraffic tcpTraffic;
    private final Gates gates = new Gates();
    private @Nullable Meeting meeting;
    private volatile boolean halted;
    private volatile boolean warmedUp;
    private @Nullable Samples ownSamples;
    private @Nullable PacedProbe pacedProbe;
    private final Interference began = meter.read();
    private volatile Interference respondingSince = began;

    Trial(Rank rank, TrialCommands.Prepare order) {

        this.order = order;
        tcpTraffic = order.describe() ? new TcpTraffic(rank.linkSockets()) : null;
        Workload workload = order.workload();
        link = rank.staging().around(rank.link(), workload.memory());
        MemoryKind memory =
                order.initiator() ? workload.memory().src() : workload.memory().dst();
        requireOperation(workload);
        Pattern pattern = Patterns.named(workload.pattern(), workload.operation());
        transfers = new TransferFactory(
                link,
                rank.number(),
                order.peer(),
                workload.operation(),
                memory,
                workload.sizeBytes(),
                workload.window());
        transfers.use(workload.buffering());
        if (NcclTestsMethod.appliesTo(workload)) {
            transfers.queueOperations();
        }
        if (workload.collective()) {
            transfers.reachAllOf(
                    order.group().isEmpty()
                            ? IntStream.range(0, workload.ranks()).boxed().toList()
                            : order.group());
        }
        int peers = pattern.info().ofLibrary() ? workload.scale().parts() : workload.ranks() - 1;
        double buffers = 2.0
                * peers
                * (pattern.info().ofLibrary() ? 1 : workload.buffering().slots(workload.window()));
        requireMemory(memory, (long) (buffers * workload.sizeBytes()));
        try {
            Role role = order.initiator() ? pattern.initiator(transfers) : pattern.responder(transfers);
            loop = workload.buffering().checked()
                    ? Loop.checked(link, role, transfers, order.initiator())
                    : new Loop(link, role);
        } catch (RunFailure e) {
            transfers.close();
            throw e;
        }
        link.giveWay(order.giveWay());
        Gpu gpu = rank.gpu();
        boolean getsPayload = order.initiator() == (workload.operation() == Operation.READ);
        nvLink = gpu != null
                        && getsPayload
                        && !workload.collective()
                        && workload.sizeBytes() >= NvLinkMeter.LEAST_MESSAGE_BYTES
                ? new NvLinkMeter(gpu)
                : null;
    }

    /** The initiator's means to time this point. */
    public Measurement measurement(long leastSamples) {
        return new Measurement(loop, meter, leastSamples, Long.MAX_VALUE, 0);
    }

    /** The same, for iterations that end by their own clock. */
    Measurement measurement(Schedule schedule) {
        return new Measurement(loop, meter, schedule.leastSamples(), schedule.iterationNs(), schedule.coolDownNs());
    }

    /** The initiator's means to time this point without JMH. */
    TimedRun timedRun(JobClock clock) {
        return new TimedRun(loop, meeting(), meter, gates, clock);
    }

    Gates gates() {
        return gates;
    }

    /** Times one exchange of a collective pattern from a common start. All its ranks call this. */
    double secondsOfOne() {
        meeting().meet();
        if (loop.timesItself()) {
            return loop.timedCycle() / 1e9;
        }
        long startNs = System.nanoTime();
        drain(loop.exchanges() + 1);
        return (System.nanoTime() - startNs) / 1e9;
    }

    /** The initiator's means to send single messages on a schedule. */
    PacedProbe pacedProbe() {
        if (pacedProbe == null) {
            pacedProbe = new PacedProbe(
                    loop, transfers, Transports.named(workload().transport()).overlapsExchanges());
        }
        return pacedProbe;
    }

    void halt() {
        halted = true;
    }

    boolean halted() {
        return halted;
    }

    long stopCount() {
        return loop.stopCount();
    }

    TransferFactory transfers() {
        return transfers;
    }

    Workload workload() {
        return order.workload();
    }

    /**
     * Answers a {@link TimedRun}. What disturbs its warm-up excuses nothing, so the meter is read anew shortly before that
     * ends; any later, and reading it would delay a sample. A rank that shares its core cannot count on being in time.
     */
    void meetAndRespond(Effort warmup) {
        long warmupNs = warmup.leastNs() * 4 / 5;
        long warmups = warmup.leastSamples() - 1;
        boolean anew = !order.giveWay() && (warmupNs > 0 || warmups > 0);
        respondingSince = meter.read();
        meeting().meet();
        loop.runToLimit(warmupNs, warmups, () -> respondingSince = anew ? meter.read() : respondingSince);
    }

    /** The totals so far, of the thread that owns the link. */
    Interference interference() {
        return meter.read();
    }

    /** What happens before the initiator's first message, such as compiling the last command, disturbs nothing. */
    void respond() {
        if (!Patterns.named(workload().pattern()).info().timedByAll()) {
            loop.runToLimit(() -> respondingSince = meter.read());
            return;
        }
        Stopwatch stopwatch = new Stopwatch(loop, System::nanoTime);
        if (stopwatch.respond(() -> warmedUp)) {
            respondingSince = meter.read();
            stopwatch.forget();
            stopwatch.respond(() -> false);
        }
        stopwatch.endIteration(0);
        ownSamples = stopwatch.samples();
    }

    /** Has a responder that keeps its own times forget them at the end of its present exchange. */
    void endWarmup() {
        warmedUp = true;
    }

    Interference limit(long exchanges) {
        loop.limit(exchanges);
        return meter.read().since(respondingSince);
    }

    void drain(long exchanges) {
        loop.limit(exchanges);
        loop.runToLimit();
    }

    TrialCommands.Inspection inspect(int retransmissions) {
        Double share = nvLink == null ? null : nvLink.shareOf(loop.exchanges() * transfers.bytesPerExchange());
        return new TrialCommands.Inspection(
                tcpTraffic == null ? null : carrier(tcpTraffic),
                transfers.check().orElse(null),
                ownSamples,
                share,
                meter.read().since(began).suspensions() > 0,
                retransmissions);
    }

    @Override
    public void close() {
        transfers.close();
    }

    private Meeting meeting() {
        if (meeting == null) {
            meeting = new Meeting(link, transfers, order.initiator());
        }
        return meeting;
    }

    /** Of a library that names no device, the kernel can still tell whether it used TCP. */
    private Carrier carrier(TcpTraffic before) {
        Carrier told = link.carrier(order.peer());
        List<String> interfaces = told.device() != null
                ? List.of()
                : before.interfacesThatBrought(loop.exchanges(), loop.exchanges() * transfers.bytesPerExchange());
        if (interfaces.isEmpty()) {
            return told;
        }
        return new Carrier(
                told.library(),
                told.protocol() == null ? "tcp" : told.protocol() + "/tcp",
                String.join("+", interfaces));
    }

    private static void requireOperation(Workload workload) {
        Transports.lack(Transports.named(workload.transport()), workload.operation())
                .ifPresent(reason -> {
                    throw new RunFailure(reason);
                });
        Pattern pattern = Patterns.named(workload.pattern());
        if (pattern.info().ofLibrary()) {
            Transports.named(workload.transport()).lackOf(pattern.info()).ifPresent(reason -> {
                throw new RunFailure(reason);
            });
            if (workload.buffering().count() > (NcclTestsMethod.appliesTo(workload) ? workload.window() : 1)) {
                throw new RunFailure("--buffers is not for " + workload.pattern()
                        + ", except on nccl with GPU memory, up to the window");
            }
        }
        if (workload.buffering().inPlace()) {
            requireInPlace(workload, pattern);
        }
        if (pattern.fit(workload.sizeBytes(), workload.ranks()) != workload.sizeBytes()) {
            throw new RunFailure("the nearest size that it can do is "
                    + pattern.fit(workload.sizeBytes(), workload.ranks()) + " bytes");
        }
        if (workload.operation() != Operation.SEND
                && (workload.collective() || workload.buffering().count() > 1)) {
            throw new RunFailure("patterns of a group, and --buffers, are for the operation send only");
        }
        if (workload.operation() != Operation.SEND && workload.sizeBytes() == 0) {
            throw new RunFailure("libraries drop an empty write or read, so nothing would cross the link");
        }
    }

    private static void requireInPlace(Workload workload, Pattern pattern) {
        NcclTestsMethod.lackInPlace(workload.transport(), pattern, workload.memory())
                .ifPresent(reason -> {
                    throw new RunFailure(reason);
                });
        if (workload.buffering().checked() && workload.buffering().count() < workload.window()) {
            throw new RunFailure("in place, an operation overwrites the result before it, so --check needs --window 1");
        }
    }

    /** Linux grants more than it has, and then kills a process that touches it. */
    private void requireMemory(MemoryKind memory, long bytes) {
        long available = bytes < SMALL_BYTES ? Long.MAX_VALUE : memory.availableBytes();
        // A GPU is checked at each allocation, since its neighbours may have GPUs of their own.
        if (!memory.onGpu() && bytes > available / order.neighbours()) {
            throw new RunFailure("it needs " + bytes + " bytes of " + Names.of(memory) + " memory, and the "
                    + order.neighbours() + " rank(s) of its machine can have " + available + " together");
        }
    }
}
