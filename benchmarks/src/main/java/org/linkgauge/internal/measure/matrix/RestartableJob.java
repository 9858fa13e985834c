package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.common.Interruption;
import org.linkgauge.internal.common.Names;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.job.GpuPathProbe;
import org.linkgauge.internal.job.Job;
import org.linkgauge.internal.job.JobSpec;
import org.linkgauge.internal.job.RankFailure;
import org.linkgauge.internal.job.launch.ShellLauncher;
import org.linkgauge.internal.job.rank.HostCommands;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Hardware;
import org.linkgauge.internal.result.JobRecord;
import org.linkgauge.internal.result.RankRecord;

/**
 * The job that holds the living ranks of a matrix. If a rank is lost, or stuck in a link that cannot be abandoned, the job
 * is ended, and a new one takes the ranks that are left. Ranks keep their numbers in the matrix, and their adapters.
 */
final class RestartableJob implements AutoCloseable {
    /** So many hosts that fail before any starts point to the options, not to the hosts. */
    private static final int MOST_FAILED_PROBES = 3;

    /** Whatever keeps killing mpirun will do so again. */
    private static final int MOST_BLAMELESS = 3;

    private final Launch launch;
    private final MatrixStore store;
    private final Consumer<String> notice;
    private final Map<Integer, Integer> seats = new HashMap<>();
    private @Nullable Job job;
    private boolean started;
    private int blameless;
    private @Nullable String firstFault;

    RestartableJob(Launch launch, MatrixStore store, Consumer<String> notice) {
        this.launch = launch;
        this.store = store;
        this.notice = notice;
    }

    /** Starts a job unless one runs, without the hosts that will not start. */
    Job job() {
        while (job == null) {
            Interruption.check();
            if (launch.restart() == null && started) {
                throw new RunFailure(
                        firstFault + "; a job that mpirun or srun started directly cannot go on after that");
            }
            if (store.hasRanks() && store.rankTable().alive().size() < 2) {
                throw new RunFailure(firstFault + "; fewer than 2 ranks are left");
            }
            start();
        }
        return job;
    }

    boolean canRestart() {
        return launch.restart() != null && store.rankTable().alive().size() > 1;
    }

    boolean running() {
        return job != null;
    }

    /** A process that is out of descriptors or heap says nothing of a link or a host, and a new job would be too. */
    static String unlessOurLimit(String fault) {
        if (RunFailure.namesALimit(fault)) {
            throw new RunFailure(fault);
        }
        return fault;
    }

    /** A rank's number in the present job. */
    int seat(int rank) {
        return requireNonNull(seats.get(rank));
    }

    /** Ends the job after a failure, and goes without the ranks to blame. */
    void abandon(RankFailure failure) {
        unlessOurLimit(RunFailure.explain(failure));
        seats.forEach((rank, seat) -> {
            String cause = failure.causes().get(seat);
            if (cause != null) {
                lose(rank, "it " + cause);
            }
        });
        abandon(RunFailure.explain(failure));
        if (failure.causes().isEmpty()) {
            if (++blameless > MOST_BLAMELESS) {
                throw new RunFailure(
                        RunFailure.explain(failure) + ", as in the " + MOST_BLAMELESS + " jobs before", failure);
            }
            notice.accept("The job starts again: " + RunFailure.explain(failure));
        }
    }

    void abandon(String fault) {
        firstFault = Objects.requireNonNullElse(firstFault, fault);
        // An mpirun that started this process is about to kill it.
        store.save();
        close();
    }

    void lose(int rank, String why) {
        store.rankTable().lose(rank, why);
        notice.accept("Lost " + store.rankTable().get(rank).name() + ": " + why);
    }

    /** Reads the counters of every rank's ports. */
    void readPorts() {
        List<Integer> ranks = List.copyOf(seats.keySet());
        List<HostCommands.Ports> ports =
                job().askEach(ranks.stream().map(this::seat).toList(), seat -> new HostCommands.ReadPorts());
        for (int i = 0; i < ranks.size(); i++) {
            store.rankTable().saw(ranks.get(i), ports.get(i));
        }
    }

    @Override
    public void close() {
        Job ending = job;
        job = null;
        if (ending != null) {
            ending.close();
        }
    }

    private void start() {
        boolean placed = store.hasRanks() && launch.restart() != null;
        List<Endpoint> wanted = placed ? store.rankTable().alive() : List.of();
        boolean asGiven = !placed || launch.plannedRanks().equals(Optional.of(wanted));
        JobSpec spec = asGiven ? launch.first() : launch.of(wanted);
        Job next = store.frame().open(spec);
        job = next;
        started = true;
        seats.clear();
        wanted.forEach(rank -> seats.put(rank.rank(), seats.size()));
        try {
            next.standFor(wanted);
            List<RankRecord> records = next.start();
            if (!placed) {
                seatByHost(next);
            }
            adopt(next, records, spec);
            readPorts();
        } catch (GpuPathProbe.Failure e) {
            store.frame().failedProbes().put(spec.transport().name(), e);
            close();
            start();
        } catch (RunFailure e) {
            Interruption.check();
            if (!placed || RunFailure.namesALimit(RunFailure.explain(e))) {
                throw e;
            }
            // Under mpirun and srun, one bad host ends the others too, and any of them may be the first to be missed.
            if (e instanceof RankFailure failure && spec.launcher() instanceof ShellLauncher) {
                abandon(failure);
            } else {
                abandon(RunFailure.explain(e));
                loseHostsThatDoNotStart(e);
            }
        }
    }

    /** The launcher chose the hosts. A matrix that is resumed takes its ranks from among them. */
    private void seatByHost(Job next) {
        List<Endpoint> present =
                Endpoint.on(next.ranks().stream().map(next::host).toList());
        if (!store.hasRanks()) {
            store.begin(present);
        }
        Map<List<Object>, Integer> places = new HashMap<>();
        present.forEach(rank -> places.put(List.of(rank.host(), rank.localRank()), rank.rank()));
        List<Endpoint> names = new ArrayList<>(present);
        List<Endpoint> absent = new ArrayList<>();
        for (Endpoint rank : store.rankTable().alive()) {
            Integer seat = places.get(List.of(rank.host(), rank.localRank()));
            if (seat == null) {
                absent.add(rank);
            } else {
                seats.put(rank.rank(), seat);
                names.set(seat, rank);
            }
        }
        if (2 * seats.size() < absent.size() || seats.size() < 2) {
            throw new UsageException("this job lacks most ranks of the matrix, such as "
                    + absent.get(0).name() + "; resume it on the same hosts, with as many ranks on each");
        }
        absent.forEach(rank -> lose(rank.rank(), "it is not in the job that resumed the matrix"));
        next.standFor(names);
    }

    private void adopt(Job next, List<RankRecord> records, JobSpec spec) {
        List<RankRecord> renumbered = new ArrayList<>();
        Map<Object, Integer> cores = new HashMap<>();
        for (Endpoint rank : store.rankTable().alive()) {
            int seat = seat(rank.rank());
            RankRecord record = records.get(seat);
            renumbered.add(new RankRecord(
                    rank.rank(), record.host(), record.cpu(), record.facts(), record.environment(), record.jvmArgs()));
            int core = cores.computeIfAbsent(next.placement().core(seat), unused -> rank.rank());
            store.rankTable().pinned(rank.rank(), next.placement().cpu(seat).node(), core);
        }
        store.add(new JobRecord(spec.transport().name(), 1, renumbered));
        List<String> far = next.ranks().stream()
                .flatMap(seat -> next
                        .placement()
                        .farGpu(seat)
                        .map(gpu -> next.name(seat) + " (node "
                                + next.placement().cpu(seat).node() + ", " + gpu + ")")
                        .stream())
                .toList();
        if (!far.isEmpty()) {
            store.note("a rank ran far from the NUMA node of its GPU, " + Hardware.MOVE_NEARER + ": "
                    + Names.some(far, 4));
        }
    }

    private void loseHostsThatDoNotStart(RunFailure failure) {
        List<List<Endpoint>> hosts = List.copyOf(store.rankTable().alive().stream()
                .collect(Collectors.groupingBy(Endpoint::host, LinkedHashMap::new, Collectors.toList()))
                .values());
        if (hosts.size() < 2) {
            throw failure;
        }
        notice.accept("The job did not start, so its hosts are tried by halves.");
        Map<Integer, String> causes = new TreeMap<>();
        Deque<List<List<Endpoint>>> untried = new ArrayDeque<>(halves(hosts));
        boolean anyStarted = false;
        int failedHosts = 0;
        while (!untried.isEmpty() && (anyStarted || failedHosts < MOST_FAILED_PROBES)) {
            List<List<Endpoint>> some = untried.remove();
            List<Endpoint> ranks = some.stream().flatMap(List::stream).toList();
            try (Job probe = new Job(launch.of(ranks))) {
                probe.standFor(ranks);
                probe.start();
                anyStarted = true;
            } catch (GpuPathProbe.Failure afterStarting) {
                anyStarted = true;
            } catch (RunFailure e) {
                Interruption.check();
                if (some.size() > 1) {
                    untried.addAll(halves(some));
                } else {
                    failedHosts++;
                    ranks.forEach(rank -> causes.put(rank.rank(), RunFailure.explain(e)));
                }
            }
        }
        if (!anyStarted || causes.isEmpty()) {
            throw failure;
        }
        causes.forEach(this::lose);
    }

    private static <T> List<List<T>> halves(List<T> items) {
        return List.of(items.subList(0, items.size() / 2), items.subList(items.size() / 2, items.size()));
    }
}
