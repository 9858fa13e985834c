package org.linkgauge.internal.job;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.linkgauge.internal.job.rank.HostCommands;
import org.linkgauge.internal.job.rank.Lead;
import org.linkgauge.internal.job.rank.LinkCommands;
import org.linkgauge.internal.platform.host.Cpu;
import org.linkgauge.internal.platform.host.Numa;

/** Which core each rank gets, and who its neighbours are. */
public final class Placement {
    private final List<LinkCommands.Identity> ranks;
    private final List<HostCommands.Home> homes;
    private final Cpu[] cpus;
    private final int[] localRanks;

    /** Equal for ranks that share a physical core. */
    public record Core(String machineId, int core) {}

    Placement(List<LinkCommands.Identity> ranks) {
        this(ranks, Collections.nCopies(ranks.size(), HostCommands.Home.ANYWHERE));
    }

    /**
     * Gives each rank the CPU that the user named, or else the least used physical core in its own CPU set, and of those
     * the nearest to its GPU or adapter. Ranks with the fewest choices go first, and core 0, which takes most interrupts,
     * is given last.
     */
    private Placement(List<LinkCommands.Identity> ranks, List<HostCommands.Home> homes) {
        this.ranks = ranks;
        this.homes = homes;
        cpus = new Cpu[ranks.size()];
        localRanks = new int[ranks.size()];
        Map<Core, Integer> coreUsers = new HashMap<>();
        Map<Core, Integer> cpuUsers = new HashMap<>();
        IntStream.range(0, ranks.size())
                .boxed()
                .sorted(Comparator.comparingInt(rank -> ranks.get(rank).cpus().size()))
                .forEach(rank -> {
                    String machine = ranks.get(rank).machineId();
                    HostCommands.Home home = homes.get(rank);
                    cpus[rank] = Collections.min(
                            ranks.get(rank).cpus().stream()
                                    .filter(cpu -> home.cpu() == null || home.cpu() == cpu.id())
                                    .toList(),
                            Comparator.<Cpu>comparingInt(
                                            cpu -> coreUsers.getOrDefault(new Core(machine, cpu.core()), 0))
                                    .thenComparingInt(cpu -> cpuUsers.getOrDefault(new Core(machine, cpu.id()), 0))
                                    .thenComparingInt(cpu -> home.distances().getOrDefault(cpu.node(), 0))
                                    .thenComparing(cpu -> cpu.core() == 0));
                    coreUsers.merge(core(rank), 1, Integer::sum);
                    cpuUsers.merge(new Core(machine, cpus[rank].id()), 1, Integer::sum);
                });
        Map<List<String>, Integer> seen = new HashMap<>();
        Arrays.setAll(
                localRanks,
                rank -> seen.merge(
                                List.of(
                                        ranks.get(rank).networkId(),
                                        ranks.get(rank).host()),
                                1,
                                Integer::sum)
                        - 1);
    }

    /** The same ranks, placed anew now that each has said where it should run. */
    Placement near(List<HostCommands.Home> told) {
        return told.equals(homes) ? this : new Placement(ranks, told);
    }

    /** A rank's GPU, if that is on another socket than its core. */
    public Optional<String> farGpu(int rank) {
        HostCommands.Home home = homes.get(rank);
        return Optional.ofNullable(home.gpu())
                .filter(gpu ->
                        hasDistances(rank) && !Numa.near(home.distances()).contains(cpus[rank].node()));
    }

    /** Whether some cores of its host are nearer to a rank's GPU or adapter than others. */
    boolean hasDistances(int rank) {
        return homes.get(rank).distances().size() > 1;
    }

    boolean betweenHosts(int one, int other) {
        return !ranks.get(one).networkId().equals(ranks.get(other).networkId());
    }

    public Cpu cpu(int rank) {
        return cpus[rank];
    }

    /** A rank's place among those of its host. */
    public int localRank(int rank) {
        return localRanks[rank];
    }

    /** Whether one of the busy ranks, other than itself, is on a rank's core. */
    public boolean sharesCore(int rank, Collection<Integer> busy) {
        return members(List.of(rank), busy).get(0).giveWay();
    }

    /** How many of the busy ranks draw on the same memory as a rank. */
    public int neighbours(int rank, Collection<Integer> busy) {
        return members(List.of(rank), busy).get(0).neighbours();
    }

    /** Both, for each of some ranks. */
    public List<Lead.Member> members(List<Integer> some, Collection<Integer> busy) {
        Map<Core, Integer> onCore = new HashMap<>();
        Map<String, Integer> onMachine = new HashMap<>();
        for (int rank : busy) {
            onCore.merge(core(rank), 1, Integer::sum);
            onMachine.merge(core(rank).machineId(), 1, Integer::sum);
        }
        Set<Integer> counted = Set.copyOf(busy);
        return some.stream()
                .map(rank -> new Lead.Member(
                        rank,
                        onCore.getOrDefault(core(rank), 0) > (counted.contains(rank) ? 1 : 0),
                        onMachine.getOrDefault(core(rank).machineId(), 1)))
                .toList();
    }

    /** Whether some rank is beyond another's loopback interface. */
    boolean severalHosts() {
        return ranks.stream().map(LinkCommands.Identity::networkId).distinct().count() > 1;
    }

    public Core core(int rank) {
        return new Core(ranks.get(rank).machineId(), cpus[rank].core());
    }
}
