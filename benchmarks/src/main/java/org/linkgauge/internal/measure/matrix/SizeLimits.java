package org.linkgauge.internal.measure.matrix;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.linkgauge.internal.engine.pattern.Patterns;
import org.linkgauge.internal.job.RankFailure;
import org.linkgauge.internal.job.rank.Effort;
import org.linkgauge.internal.job.rank.Workload;
import org.linkgauge.internal.job.step.PairResult;
import org.linkgauge.internal.job.step.Work;
import org.linkgauge.internal.result.Matrix;

/**
 * Finds the size from which a link loses messages, as one does whose ports differ in their MTU. A message that is lost
 * costs a time-out, and one that arrives next to nothing, so sizes are tried from below.
 */
final class SizeLimits {
    /** No link has an MTU below this. */
    private static final long LEAST_BYTES = 256;

    private static final int MOST_SEARCHES = 4;
    private static final int SIZES_PER_ROUND = 40;
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** The patience grows by this much for each byte, which allows for 10 Mbit/s. */
    private static final long NS_PER_BYTE = 5000;

    private static final Effort PROBE = new Effort(0, 2);

    private final RestartableJob jobs;
    private final Orders orders;
    private final MatrixStore store;
    private final Consumer<String> notice;
    private final Map<Pair, Workload> unexplained = new LinkedHashMap<>();
    private final Set<Set<Integer>> searched = new HashSet<>();

    SizeLimits(RestartableJob jobs, Orders orders, MatrixStore store, Consumer<String> notice) {
        this.jobs = jobs;
        this.orders = orders;
        this.store = store;
        this.notice = notice;
    }

    /** Notes a pair that had connected and stopped in this workload. {@code passedBytes} is the size before it, or -1. */
    void died(Pair pair, Workload workload, long passedBytes) {
        if (workload.sizeBytes() <= LEAST_BYTES || !searched.add(Set.copyOf(pair.ranks()))) {
            return;
        }
        if (jobs.canRestart()) {
            unexplained.put(pair, workload);
        } else if (passedBytes >= 0 && passedBytes < workload.sizeBytes()) {
            store.add(new Matrix.SizeLimit(pair.src(), pair.dst(), passedBytes, workload.sizeBytes()));
        }
    }

    /** Of a rank that fails with every partner: whether it passes small messages. If so, it goes on with those alone. */
    boolean restrict(int rank) {
        Optional<Matrix.SizeLimit> limit = unexplained.keySet().stream()
                .filter(pair -> pair.ranks().contains(rank))
                .findFirst()
                .flatMap(this::search);
        unexplained.keySet().removeIf(pair -> pair.ranks().contains(rank));
        limit.ifPresent(it -> {
            orders.limit(rank, it.failingBytes());
            notice.accept(store.rankTable().get(rank).name() + " goes on with messages below " + it.failingBytes()
                    + " bytes only.");
        });
        return limit.isPresent();
    }

    /** Searches some of the pairs that are left. One limit stands for all pairs of its ranks. */
    void searchOthers() {
        for (int searches = 0; searches < MOST_SEARCHES && !unexplained.isEmpty(); searches++) {
            Pair pair = unexplained.keySet().iterator().next();
            boolean found = search(pair).isPresent();
            unexplained
                    .keySet()
                    .removeIf(other ->
                            other.equals(pair) || (found && !Collections.disjoint(other.ranks(), pair.ranks())));
        }
        unexplained.clear();
    }

    /** Empty if the smallest message is lost too, or if the size that failed passes now. */
    private Optional<Matrix.SizeLimit> search(Pair pair) {
        if (!jobs.canRestart() || !store.rankTable().has(pair)) {
            return Optional.empty();
        }
        Workload died = requireNonNull(unexplained.get(pair));
        notice.accept("Looking for the largest message that gets through between "
                + store.rankTable().get(pair.src()).name() + " and "
                + store.rankTable().get(pair.dst()).name() + ".");
        List<Long> sizes = LongStream.concat(
                        LongStream.iterate(8, size -> size < died.sizeBytes(), size -> 2 * size),
                        LongStream.of(died.sizeBytes()))
                .boxed()
                .toList();
        int passed = passing(pair, died, sizes);
        if (passed == 0 || passed == sizes.size()) {
            return Optional.empty();
        }
        long passing = sizes.get(passed - 1);
        long failing = sizes.get(passed);
        while (failing - passing > 1 && store.rankTable().has(pair)) {
            long above = failing;
            long step = (failing - passing + SIZES_PER_ROUND - 1) / SIZES_PER_ROUND;
            sizes = LongStream.iterate(passing + step, size -> size < above, size -> size + step)
                    .boxed()
                    .toList();
            passed = passing(pair, died, sizes);
            passing = passed > 0 ? sizes.get(passed - 1) : passing;
            failing = passed < sizes.size() ? sizes.get(passed) : failing;
        }
        Matrix.SizeLimit limit = new Matrix.SizeLimit(pair.src(), pair.dst(), passing, failing);
        store.add(limit);
        return Optional.of(limit);
    }

    /** How many of some rising sizes go there and back before one is lost. */
    private int passing(Pair pair, Workload like, List<Long> sizes) {
        int passed = 0;
        try {
            for (long size : sizes) {
                jobs.job();
                if (!store.rankTable().has(pair)) {
                    break;
                }
                Workload probe = Workload.of(like.transport(), Patterns.PING_PONG, like.memory(), size, 1);
                Work work =
                        new Work(List.of(probe), List.of(new Work.Turn(0, false)), Effort.NONE, PROBE, false, false, 1);
                List<PairResult.Trouble> lost = orders
                        .carryOut(orders.alone(work, pair, PATIENCE.toNanos() + NS_PER_BYTE * size)
                                .withAllSizes())
                        .troubles()
                        .stream()
                        .filter(trouble -> trouble.kind() != PairResult.Kind.CORRUPT)
                        .toList();
                if (!lost.isEmpty()) {
                    if (lost.get(0).kind() == PairResult.Kind.STUCK) {
                        jobs.abandon("messages of " + size + " bytes were lost");
                    }
                    break;
                }
                passed++;
            }
        } catch (RankFailure e) {
            jobs.abandon(e);
        }
        return passed;
    }
}
