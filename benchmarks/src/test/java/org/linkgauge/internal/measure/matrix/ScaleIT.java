package org.linkgauge.internal.measure.matrix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.linkgauge.internal.engine.link.Operation;
import org.linkgauge.internal.engine.memory.MemoryKind;
import org.linkgauge.internal.engine.memory.MemoryPair;
import org.linkgauge.internal.job.control.Node;
import org.linkgauge.internal.job.rank.Effort;
import org.linkgauge.internal.job.rank.SimulatedRanks;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.measure.record.Recording;
import org.linkgauge.internal.measure.record.ResultFolder;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Shards;
import org.linkgauge.internal.testing.Needs;

/** The real coordination of a matrix, on simulated ranks. By hand it takes up to 4,096 of them, and prints its counts. */
@Isolated
class ScaleIT {
    private static final List<Integer> RANKS = Needs.byHand() ? List.of(256, 1024, 4096) : List.of(40, 160);

    /** As many series and turns as by default. */
    private static final MatrixPlan PLAN = new MatrixPlan(
            Stream.of("pingpong", "unidirectional")
                    .map(name -> new Workload(
                            "tcp", name, Operation.SEND, new MemoryPair(MemoryKind.HOST, MemoryKind.HOST), 0, 1))
                    .toList(),
            Effort.NONE,
            new Effort(0, 3),
            false,
            false);

    private static final int RECORD_BYTES = Shards.pack(Cell.without(0, 0, 1, 1, Cell.State.DEAD)).length;

    @TempDir
    Path folder;

    private interface Scenario<T> {
        T run(SimulatedRanks ranks, MatrixRun run, MatrixStore store);
    }

    private <T> T simulate(int count, Duration timeout, Scenario<T> scenario) throws IOException {
        Recording.Heading heading = new Recording.Heading("matrix", List.of(), "", Map.of());
        try (SimulatedRanks ranks = new SimulatedRanks();
                ResultFolder out = ResultFolder.reopen(Files.createTempDirectory(folder, "run"));
                MatrixStore store = new MatrixStore(out, heading, PLAN.series(), Topology.NONE)) {
            Launch launch = ranks.launch(count, timeout);
            store.begin(launch.plannedRanks().orElseThrow());
            try (MatrixRun run = new MatrixRun(PLAN, launch, store, ScaleIT::show)) {
                run.start();
                T result = scenario.run(ranks, run, store);
                run.finish();
                return result;
            }
        }
    }

    private static void show(String notice) {
        System.out.println(notice);
    }

    private static Pairing steps(MatrixStore store, int count) {
        return new Pairing(store.matrix().ranks(), new Pairing.Options(false, false, false, count, null, null));
    }

    @Test
    void theBusiestNodeHasNoMoreToDoAmongMoreRanks() throws IOException {
        List<Double> busiest = new ArrayList<>();
        for (int count : RANKS) {
            // Pings go by the clock and not by the step, and with this time-out there are next to none.
            busiest.add(simulate(count, Duration.ofHours(10), ScaleIT::messagesOfBusiest));
        }

        assertThat(busiest.get(busiest.size() - 1)).isCloseTo(busiest.get(busiest.size() - 2), withinPercentage(10));
    }

    /** Passes of 2 and of 3 steps both take two walks, so they differ by one step and nothing else. */
    private static double messagesOfBusiest(SimulatedRanks ranks, MatrixRun run, MatrixStore store) {
        List<List<Node.Load>> loads = new ArrayList<>();
        AtomicInteger connections = new AtomicInteger();
        Supplier<List<Node.Load>> all = () -> Stream.concat(Stream.of(run.job().load()), ranks.loads().stream())
                .toList();
        for (int count : List.of(1, 2, 3)) {
            run.repeat(steps(store, count), (step, summaries) -> {
                assertThat(summaries)
                        .hasSize(2)
                        .allMatch(
                                summary -> summary.cells() == store.rankTable().size());
                all.get().forEach(load -> connections.accumulateAndGet(load.connections(), Math::max));
            });
            loads.add(all.get());
        }
        BiFunction<Integer, ToLongFunction<Node.Load>, Double> perStep =
                (node, count) -> (count.applyAsLong(loads.get(2).get(node))
                                - 2 * count.applyAsLong(loads.get(1).get(node))
                                + count.applyAsLong(loads.get(0).get(node)))
                        * 1.0;
        Function<ToLongFunction<Node.Load>, Double> most =
                count -> IntStream.range(0, loads.get(0).size())
                        .mapToDouble(node -> perStep.apply(node, count))
                        .max()
                        .orElseThrow();
        int size = store.rankTable().size();
        System.out.printf(
                "%d ranks, in a step: the busiest node has %.1f messages and %.0f bytes, the launcher %.1f and %.0f;"
                        + " the records are %d bytes, which rank 0 both gets and sends; at most %d connections%n",
                size,
                most.apply(Node.Load::messages),
                most.apply(Node.Load::bytes),
                perStep.apply(0, Node.Load::messages),
                perStep.apply(0, Node.Load::bytes),
                2 * size * RECORD_BYTES,
                connections.get());
        assertThat(perStep.apply(0, Node.Load::messages)).isBetween(1.0, 3.0);
        // A parent, 8 children, and the partners of this step and the last.
        assertThat(connections.get()).isLessThanOrEqualTo(12);
        return most.apply(Node.Load::messages);
    }

    @Test
    void ranksThatDieInsideTheTreeCostNobodyElseARecord() throws IOException {
        int count = RANKS.get(RANKS.size() - 1);
        // Rank 17 is a parent that is no child of the launcher, if the tree is that deep.
        Set<Integer> victims = count > 300 ? Set.of(0, 17) : Set.of(0, 2, count - 1);
        simulate(count, Duration.ofSeconds(Math.max(20, count / 20)), (ranks, run, store) -> {
            Pairing pairing = steps(store, 3);
            run.pass(pairing, (step, summaries) -> victims.forEach(rank -> ranks.doom("n" + rank)));

            assertThat(store.matrix().ranks().stream()
                            .filter(rank -> rank.lost() != null)
                            .map(Endpoint::rank))
                    .containsExactlyInAnyOrderElementsOf(victims);
            Pairs stored = store.pairs();
            for (int rank = 0; rank < count; rank++) {
                List<Cell> cells = new ArrayList<>();
                stored.history(1, rank, cells::add);
                assertThat(cells).extracting(Cell::step).containsExactly(1, 2, 3);
                assertThat(cells)
                        .allMatch(cell -> cell.ok()
                                || (cell.state() == Cell.State.ABSENT
                                        && (victims.contains(cell.src()) || victims.contains(cell.dst()))));
            }
            return null;
        });
    }
}
