package org.linkgauge.internal.job.step;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OneFactorTest {
    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void eachRankWorksOutThePartnerThatTheLauncherLists(boolean bisection, boolean sameRail) {
        Random random = new Random(15);
        for (int count = 2; count < 12; count++) {
            AtomicInteger ranks = new AtomicInteger();
            List<List<Integer>> groups = Stream.generate(() -> Stream.generate(ranks::getAndIncrement)
                            .limit(1 + random.nextInt(3))
                            .toList())
                    .limit(count)
                    .collect(Collectors.toCollection(ArrayList::new));
            Collections.shuffle(groups, random);
            OneFactor rule = OneFactor.of(groups, bisection, sameRail);
            for (int index = 0; index < rule.steps(); index++) {
                Map<Integer, Integer> listed = new HashMap<>();
                rule.forEachPair(index, (src, dst) -> listed.putAll(Map.of(src, dst, dst, src)));
                for (int rank = 0; rank < ranks.get(); rank++) {
                    assertThat(rule.partnersOf(rank).applyAsInt(index))
                            .isEqualTo(listed.getOrDefault(rank, OneFactor.NOBODY));
                }
            }
        }
    }
}
