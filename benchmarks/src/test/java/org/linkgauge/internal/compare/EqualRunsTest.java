package org.linkgauge.internal.compare;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.linkgauge.internal.input.Entry;
import org.linkgauge.internal.input.Reading;
import org.linkgauge.internal.input.Source;
import org.linkgauge.internal.result.Point;
import org.linkgauge.internal.testing.Made;
import org.linkgauge.internal.testing.Program;

/** Replays the real runs of {@code results/equal-runs}, and prints the table of {@code docs/compare.md}. */
class EqualRunsTest {
    private static final Rules WIDE = new Rules(0.15, null);

    /** Ten minutes, and the two that a run took. */
    private static final Duration APART = Duration.ofMinutes(12);

    private record Row(Instant started, String transport, long size, Reading reading) {}

    private record Rates(int pairings, double alarms, double found, double same) {}

    private static List<List<Row>> runs() throws IOException {
        Map<Instant, List<Row>> runs = new TreeMap<>();
        List<String> lines = Files.readAllLines(Program.ROOT.resolve("results/equal-runs/forks.csv"));
        for (String line : lines.subList(1, lines.size())) {
            String[] cells = line.split(",", -1);
            Double p99 = cells[5].isEmpty() ? null : Double.valueOf(cells[5]);
            Reading reading = reading(
                    Integer.parseInt(cells[3]), Double.parseDouble(cells[4]), p99, Double.parseDouble(cells[6]));
            Row row = new Row(Instant.parse(cells[0]), cells[1], Long.parseLong(cells[2]), reading);
            runs.computeIfAbsent(row.started(), unused -> new ArrayList<>()).add(row);
        }
        return List.copyOf(runs.values());
    }

    private static Reading reading(int fork, double p50, @Nullable Double p99, double bandwidth) {
        return new Reading(fork, null, null, null, p50, p99, null, bandwidth, null, null);
    }

    private static Reading slowed(Reading fork, double factor) {
        Double p99 = fork.latencyP99Ns();
        return reading(
                fork.fork(),
                requireNonNull(fork.latencyP50Ns()) * factor,
                p99 == null ? null : p99 * factor,
                requireNonNull(fork.bandwidthMbS()) / factor);
    }

    /** One block of consecutive forks of a run, as if it had been a run of its own. */
    private static List<Source> side(List<Row> run, int forks, int block, double factor) {
        Map<Long, List<Reading>> sizes = new TreeMap<>();
        run.stream()
                .filter(row -> (row.reading().fork() - 1) / forks == block)
                .forEach(row -> sizes.computeIfAbsent(row.size(), unused -> new ArrayList<>())
                        .add(slowed(row.reading(), factor)));
        List<Entry> entries = new ArrayList<>();
        sizes.forEach(
                (size, all) -> entries.add(new Entry(Made.key(size), Point.Status.OK, null, all.get(0), all, 0, null)));
        return List.of(
                new Source("", Source.Kind.LINKGAUGE, run.get(0).started(), Map.of(), entries, List.of(), null, null));
    }

    private static Rates rates(int forks) throws IOException {
        List<List<Row>> runs = runs();
        int pairings = 0;
        double alarms = 0;
        double found = 0;
        double same = 0;
        for (List<Row> first : runs) {
            for (List<Row> second : runs) {
                boolean fit = first.get(0).transport().equals(second.get(0).transport())
                        && Duration.between(
                                                first.get(0).started(),
                                                second.get(0).started())
                                        .abs()
                                        .compareTo(APART)
                                >= 0;
                for (int block = 0; fit && block < Math.max(1, 33 / forks); block++) {
                    List<Source> base = side(first, forks, block, 1);
                    List<Source> equal = side(second, forks, block, 1);
                    Comparison wide = Judge.compare(base, equal, WIDE);
                    pairings++;
                    alarms += Judge.compare(base, equal, Rules.USUAL).fails(false) ? 1 : 0;
                    found += Judge.compare(base, side(second, forks, block, 1.15), Rules.USUAL)
                                    .fails(false)
                            ? 1
                            : 0;
                    same += (double) wide.count(Verdict.SAME) / wide.points().size();
                }
            }
        }
        Rates rates = new Rates(pairings, 100 * alarms / pairings, 100 * found / pairings, 100 * same / pairings);
        System.out.printf(
                Locale.ROOT,
                "| %d | %d | %.1f%% | %.0f%% | %.0f%% |%n",
                forks,
                pairings,
                rates.alarms(),
                rates.found(),
                rates.same());
        return rates;
    }

    /** Consecutive forks of one run are the two sides of a round, in random order, as they are in {@code ab}. */
    private static boolean alternationAlarms(List<Row> run, Random random, double factor) {
        int rounds = run.get(run.size() - 1).reading().fork() / 2;
        List<Boolean> swapped =
                Stream.generate(random::nextBoolean).limit(rounds).toList();
        List<List<Row>> sides = List.of(new ArrayList<>(), new ArrayList<>());
        for (Row row : run) {
            Reading fork = row.reading();
            int round = (fork.fork() + 1) / 2;
            if (round <= rounds) {
                Reading renumbered = reading(
                        round,
                        requireNonNull(fork.latencyP50Ns()),
                        fork.latencyP99Ns(),
                        requireNonNull(fork.bandwidthMbS()));
                sides.get(swapped.get(round - 1) == (fork.fork() % 2 == 0) ? 0 : 1)
                        .add(new Row(row.started(), row.transport(), row.size(), renumbered));
            }
        }
        for (int round = 1; ; round++) {
            List<Source> a = side(sides.get(0), round, 0, 1);
            List<Source> b = side(sides.get(1), round, 0, factor);
            boolean clear = Looks.mayStop(round, a.get(0), b.get(0), Rules.USUAL);
            if (clear || round == rounds) {
                return new Judge(new Side(a), new Side(b), Rules.USUAL, true)
                        .at(clear ? Looks.EARLY_RATE : Looks.FINAL_RATE)
                        .fails(false);
            }
        }
    }

    @Test
    void alternatingEqualSidesRarelyRaiseAnAlarm() throws IOException {
        Random random = new Random(1);
        List<List<Row>> replays = runs().stream()
                .flatMap(run -> Collections.nCopies(40, run).stream())
                .toList();
        long alarms = replays.stream()
                .filter(run -> alternationAlarms(run, random, 1))
                .count();
        long found = replays.stream()
                .filter(run -> alternationAlarms(run, random, 1.15))
                .count();
        System.out.println("ab: " + replays.size() + " replays, " + alarms + " alarms, " + found + " found");
        assertThat(alarms).isLessThanOrEqualTo(replays.size() / 20);
        assertThat(found).isGreaterThan(replays.size() / 2);
    }

    @Test
    void equalSidesRarelyReportARegression() throws IOException {
        double alarms = 0;
        int pairings = 0;
        for (int forks : List.of(3, 5, 10, 20, 40)) {
            Rates rates = rates(forks);
            alarms += rates.alarms() * rates.pairings();
            pairings += rates.pairings();
        }
        assertThat(alarms / pairings).isLessThanOrEqualTo(5);
    }

    @Test
    void fortyForksFindMostSlowdowns() throws IOException {
        assertThat(rates(40).found()).isGreaterThan(80);
    }
}
