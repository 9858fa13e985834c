package org.linkgauge.internal.analysis.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.result.Matrix;

/** The structures that keep a diagnosis small give the same answers as plain ones. */
class BoundedMemoryTest {
    @Property(tries = 200, seed = "15")
    void aRankSetIsASetWhetherItHasFewOrMany(@ForAll long seed) {
        Random random = new Random(seed);
        int ranks = 1 + random.nextInt(1000);
        List<RankSet> sets = List.of(new RankSet(ranks), new RankSet(ranks));
        List<Set<Integer>> plain = List.of(new TreeSet<>(), new TreeSet<>());
        for (int which = 0; which < 2; which++) {
            for (int rank : random.ints(1 << random.nextInt(9), 0, ranks).toArray()) {
                int gone = random.nextInt(ranks);
                sets.get(which).add(rank);
                plain.get(which).add(rank);
                sets.get(which).remove(gone);
                plain.get(which).remove(gone);
            }
            assertThat(sets.get(which).copy().stream().boxed().toList()).containsExactlyElementsOf(plain.get(which));
        }

        assertThat(sets.get(0).shared(sets.get(1)))
                .isEqualTo(plain.get(0).stream().filter(plain.get(1)::contains).count());
    }

    @Test
    void aMildSuspectIsFoundInARowThatIsFullOfWorseOnes() {
        int ranks = 1 << 15;
        List<Integer> reread = new ArrayList<>();
        Excesses[] excesses = new Excesses[1];
        IntConsumer row = src ->
                IntStream.range(0, src == 7 ? 1000 : 1).forEach(dst -> excesses[0].add(dst, src == 7 ? 2 + dst : 1.5));
        excesses[0] = new Excesses(ranks, row.andThen(reread::add));
        PairSet all = new PairSet(ranks);
        for (int src = 0; src < ranks; src++) {
            excesses[0].beginRow(src);
            row.accept(src);
            excesses[0].endRow();
            all.add(src, 0);
        }
        all.add(7, 5);

        assertThat(excesses[0].ifHeld(PairSet.pair(7, 5))).isZero();
        assertThat(excesses[0].worst(all, 3))
                .containsExactly(PairSet.pair(7, 5), PairSet.pair(7, 0), PairSet.pair(0, 0));
        assertThat(excesses[0].atMost(PairSet.pair(7, 5), 7)).isTrue();
        assertThat(excesses[0].atMost(PairSet.pair(7, 5), 6)).isFalse();
        assertThat(reread).containsExactly(7);
    }

    @Property(tries = 50, seed = "15")
    void everyBadPairIsInExactlyOneBlameThatCountsIt(@ForAll long seed) {
        Random random = new Random(seed);
        Matrix matrix = new Cluster(48, 2).matrix();
        int ranks = matrix.ranks().size();
        PairSet tested = new PairSet(ranks);
        PairSet bad = new PairSet(ranks);
        int[] at = random.ints(4, 0, ranks).toArray();
        boolean inner = random.nextBoolean();
        for (int src = 0; src < ranks; src++) {
            for (int dst = 0; dst < ranks; dst++) {
                boolean leaf = inner
                        ? src / 32 == at[0] / 32 || dst / 32 == at[0] / 32
                        : src / 32 == at[0] / 32 && dst / 32 != src / 32;
                if (src != dst) {
                    tested.add(src, dst);
                    if (leaf
                            || dst / 2 == at[1] / 2
                            || src == at[2]
                            || dst == at[2]
                            || dst == at[3]
                            || random.nextInt(100) == 0) {
                        bad.add(src, dst);
                    }
                }
            }
        }
        List<Blame> blames =
                Explainer.explain(matrix, tested, bad, Explainer.Ranking.ANY).blames();

        assertThat(blames.stream()
                        .flatMapToLong(blame -> blame.pairs().stream())
                        .sorted()
                        .toArray())
                .isEqualTo(bad.stream().toArray());
        assertThat(blames)
                .allSatisfy(blame -> assertThat(blame.pairs().stream()
                                .filter(blame.pairs()::contains)
                                .count())
                        .isEqualTo(blame.pairs().size()));
    }
}
