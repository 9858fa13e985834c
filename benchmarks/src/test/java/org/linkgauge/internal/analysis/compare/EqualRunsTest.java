package org.linkgauge.internal.analysis.compare;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.linkgauge.internal.result.Figures;
import org.linkgauge.internal.result.Fork;
import org.linkgauge.internal.result.Pace;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.result.Source;
import org.linkgauge.internal.testing.Program;
import org.linkgauge.internal.testing.ResultFixtures;

/** Replays the real runs of {@code results/equal-runs}, for the rates in {@code docs/compare.md}. */
@Execution(ExecutionMode.CONCURRENT)
class EqualRunsTest {
    private static final Duration APART = Duration.ofMinutes(10);

    /** The forks of each size. */
    private record Run(Instant started, String transport, Map<Long, List<Fork>> sizes) {
        /** Some of its forks, numbered anew, as if they had been a run of their own. */
        Source forks(List<Integer> indices, double factor) {
            List<Point> entries = new ArrayList<>();
            sizes.forEach((size, all) -> {
                List<Fork> some = IntStream.range(0, indices.size())
                        .filter(at -> indices.get(at) < all.size())
                        .mapToObj(at -> slowed(all.get(indices.get(at)), at + 1, factor))
                        .toList();
                entries.add(ResultFixtures.point(ResultFixtures.key(size), some));
            });
            return ResultFixtures.source("", started, Map.of(), entries);
        }

        int count() {
            return sizes.values().stream().mapToInt(List::size).min().orElseThrow();
        }
    }

    private record Rates(double alarms, double found, double same) {}

    private static List<Run> runs(String file) throws IOException {
        Map<Instant, Run> runs = new TreeMap<>();
        List<Map<String, String>> rows = new CsvMapper()
                .readerForMapOf(String.class)
                .with(CsvSchema.emptySchema().withHeader())
                .<Map<String, String>>readValues(Files.readString(Program.ROOT.resolve("results/equal-runs/" + file)))
                .readAll();
        for (Map<String, String> row : rows) {
            Fork fork = ResultFixtures.fork(
                    0,
                    null,
                    number(row, "latency_p50_ns"),
                    number(row, "latency_p99_ns"),
                    number(row, "bandwidth_mb_s"));
            runs.computeIfAbsent(
                            Instant.parse(row.get("started")),
                            started -> new Run(started, row.get("transport"), new TreeMap<>()))
                    .sizes()
                    .computeIfAbsent(Long.valueOf(row.get("size_bytes")), size -> new ArrayList<>())
                    .add(ResultFixtures.paced(
                            fork,
                            pace(row, "before_"),
                            pace(row, "after_"),
                            Boolean.parseBoolean(row.get("preempted"))));
        }
        return List.copyOf(runs.values());
    }

    private static Pace pace(Map<String, String> row, String when) {
        return new Pace(
                number(row, when + "chain_ns"),
                number(row, when + "wide_ns"),
                number(row, when + "copy_ns"),
                number(row, when + "hop_ns"));
    }

    private static @Nullable Double number(Map<String, String> row, String column) {
        return row.get(column).isEmpty() ? null : Double.valueOf(row.get(column));
    }

    private static Fork slowed(Fork fork, int number, double factor) {
        Figures figures = fork.figures();
        Double p99 = figures.latencyP99Ns();
        Fork slower = ResultFixtures.fork(
                number,
                null,
                figures.latencyP50Ns() * factor,
                p99 == null ? null : p99 * factor,
                figures.bandwidthMbS() / factor);
        return ResultFixtures.paced(slower, fork.paceBefore(), fork.paceAfter(), fork.preempted());
    }

    /** Every ordered pair of sides that have {@code perSide} consecutive runs each, of one transport and with none in common. */
    private static List<List<List<Run>>> pairings(List<Run> runs, int perSide) {
        List<List<Run>> sides = new ArrayList<>();
        for (List<Run> alike :
                runs.stream().collect(Collectors.groupingBy(Run::transport)).values()) {
            IntStream.rangeClosed(perSide, alike.size()).forEach(end -> sides.add(alike.subList(end - perSide, end)));
        }
        return sides.stream()
                .flatMap(base -> sides.stream().map(changed -> List.of(base, changed)))
                .filter(pair -> pair.get(0).stream()
                        .allMatch(one -> pair.get(1).stream()
                                .allMatch(other -> one.transport().equals(other.transport())
                                        && Duration.between(one.started(), other.started())
                                                        .abs()
                                                        .compareTo(APART)
                                                >= 0)))
                .toList();
    }

    private static Rates rates(int perSide, int forks, boolean asMeasured) throws IOException {
        return rates(pairings(runs("forks.csv"), perSide), forks, asMeasured);
    }

    private static Rates rates(List<List<List<Run>>> pairings, int forks, boolean asMeasured) {
        List<Integer> first = IntStream.range(0, forks).boxed().toList();
        BiFunction<List<Run>, Double, List<Source>> side = (runs, factor) ->
                runs.stream().map(run -> run.forks(first, factor)).toList();
        Rules usual = new Rules(0.05, null, asMeasured);
        int alarms = 0;
        int found = 0;

        long same = 0;
        long points = 0;
        for (List<List<Run>> pair : pairings) {
            List<Source> base = side.apply(pair.get(0), 1.0);
            List<Source> equal = side.apply(pair.get(1), 1.0);
            Comparison slowed = Judge.compare(base, side.apply(pair.get(1), 1.15), usual);
            alarms += Judge.compare(base, equal, usual).fails(false) ? 1 : 0;
            found += slowed.fails(false) ? 1 : 0;

            same += Judge.compare(base, equal, new Rules(0.15, null, asMeasured))
                    .count(Verdict.SAME);
            points += slowed.points().size();
        }

        return new Rates((double) alarms / pairings.size(), (double) found / pairings.size(), (double) same / points);
    }

    /** Consecutive forks of one run are the two sides of a round, in random order, as they are in {@code ab}. */
    private static boolean alternationAlarms(Run run, Random random, double factor) {
        List<Integer> ofA = new ArrayList<>();
        List<Integer> ofB = new ArrayList<>();
        for (int round = 1; ; round++) {
            int coin = random.nextInt(2);
            ofA.add(2 * round - 1 - coin);
            ofB.add(2 * round - 2 + coin);
            Source a = run.forks(ofA, 1);
            Source b = run.forks(ofB, factor);
            boolean clear = EarlyStopping.mayStop(round, a, b, Rules.USUAL);
            if (clear || round == run.count() / 2) {
                return new Judge(new Side(List.of(a)), new Side(List.of(b)), Rules.USUAL, true)
                        .at(clear ? EarlyStopping.EARLY_RATE : EarlyStopping.FINAL_RATE)
                        .fails(false);
            }
        }
    }

    /** The method was fitted to all runs but the last two. */
    @Test
    void fortyForksFindASlowdownInRunsThatTheMethodWasNotFittedTo() throws IOException {
        List<Run> runs = runs("forks.csv");
        List<Run> unseen = runs.subList(runs.size() - 2, runs.size());
        List<List<List<Run>>> pairings = pairings(runs, 1).stream()
                .filter(pair -> pair.stream().anyMatch(unseen::containsAll))
                .toList();

        Rates rates = rates(pairings, 40, false);

        assertThat(pairings).hasSize(28);
        assertThat(rates.alarms()).isZero();
        assertThat(rates.found()).isEqualTo(26.0 / 28);
        assertThat(rates.same()).isGreaterThanOrEqualTo(0.7);
    }

    @Test
    void theRegressionProfileFindsNineSlowdownsInTen() throws IOException {
        List<List<List<Run>>> pairings = pairings(runs("regression.csv"), 1);

        Rates rates = rates(pairings, 48, false);

        assertThat(pairings).hasSize(44);
        assertThat(rates.alarms()).isZero();
        assertThat(rates.found()).isEqualTo(42.0 / 44);
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "LINKGAUGE_BY_HAND", matches = ".*", disabledReason = "CI has no time for it")
    void moreForksAndThePaceEachFindMore() throws IOException {
        assertThat(List.of(rates(1, 3, false), rates(1, 10, false), rates(1, 20, false), rates(2, 20, false)))
                .extracting(Rates::found)
                .isSorted()
                .last(InstanceOfAssertFactories.DOUBLE)
                .isGreaterThan(rates(1, 40, true).found());
    }

    @Test
    void alternatingEqualSidesRarelyRaiseAnAlarm() throws IOException {
        Random random = new Random(1);
        List<Run> replays = runs("forks.csv");
        long alarms = replays.stream()
                .filter(run -> alternationAlarms(run, random, 1))
                .count();
        long found = replays.stream()
                .filter(run -> alternationAlarms(run, random, 1.15))
                .count();

        assertThat(alarms).isLessThanOrEqualTo(1);
        assertThat(found).isGreaterThan(replays.size() / 2);
    }
}
