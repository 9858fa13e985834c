package org.linkgauge.internal.job.step;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Shards;

/**
 * What some pairs of one step found. It grows on its way up the tree.
 *
 * @param records a cell for every turn of every pair, as {@link Shards#pack} makes them.
 * @param overlaps by the place in {@link Work#turns}
 */
@SuppressWarnings("ArrayRecordComponent") // Reports are never compared.
public record StepReport(
        byte[] records,
        List<ClassSum> classes,
        Map<Integer, Overlap> overlaps,
        List<PairResult.Trouble> troubles,
        List<PairResult.Sighting> sightings) {
    public static final StepReport NOTHING = new StepReport(new byte[0], List.of(), Map.of(), List.of(), List.of());

    public static StepReport of(int step, PairOrder order, PairResult result) {
        Work work = order.work();
        Cell[] cells = new Cell[work.turns().size()];
        Map<Integer, ClassSum> classes = new TreeMap<>();
        Map<Integer, Overlap> overlaps = new TreeMap<>();
        for (PairResult.Leg leg : result.legs()) {
            Work.Turn turn = work.turns().get(leg.turn());
            Histogram decoded = leg.samples().decode();
            Scale scale = work.workloads().get(turn.series()).scale();
            cells[leg.turn()] = Cell.of(
                            turn.series(), order.from(turn), order.to(turn), step, scale, leg.samples(), decoded)
                    .in(leg.context());
            classes.merge(
                    turn.series(),
                    ClassSum.of(turn.series(), order.linkClass(), leg.samples(), decoded),
                    ClassSum::plus);
            overlaps.put(leg.turn(), Overlap.of(leg.span()));
        }
        ByteArrayOutputStream records = new ByteArrayOutputStream();
        for (int place = 0; place < cells.length; place++) {
            records.writeBytes(
                    Shards.pack(cells[place] != null ? cells[place] : unmeasured(step, order, result, place)));
        }
        return new StepReport(
                records.toByteArray(), List.copyOf(classes.values()), overlaps, result.troubles(), result.sightings());
    }

    public static StepReport sum(List<StepReport> parts) {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        ByteArrayOutputStream records = new ByteArrayOutputStream();
        Map<Long, ClassSum> classes = new TreeMap<>();
        Map<Integer, Overlap> overlaps = new TreeMap<>();
        List<PairResult.Trouble> troubles = new ArrayList<>();
        List<PairResult.Sighting> sightings = new ArrayList<>();
        for (StepReport part : parts) {
            records.writeBytes(part.records);
            for (ClassSum sum : part.classes) {
                classes.merge((long) sum.series() << Integer.SIZE | sum.linkClass(), sum, ClassSum::plus);
            }
            part.overlaps.forEach((turn, overlap) -> overlaps.merge(turn, overlap, Overlap::plus));
            troubles.addAll(part.troubles);
            sightings.addAll(part.sightings);
        }
        return new StepReport(records.toByteArray(), List.copyOf(classes.values()), overlaps, troubles, sightings);
    }

    /** Whether the launcher has something to decide before the next step. */
    public boolean endsWalk() {
        return troubles.stream().anyMatch(trouble -> trouble.kind() != PairResult.Kind.CORRUPT);
    }

    private static Cell unmeasured(int step, PairOrder order, PairResult result, int place) {
        Work.Turn turn = order.work().turns().get(place);
        boolean corrupt = result.troubles().stream()
                .anyMatch(trouble -> trouble.turn() == place && trouble.kind() == PairResult.Kind.CORRUPT);
        Cell.State state = corrupt ? Cell.State.CORRUPT : order.allows(turn) ? Cell.State.DEAD : Cell.State.TOO_LARGE;
        return Cell.without(turn.series(), order.from(turn), order.to(turn), step, state)
                .in(new Cell.Context(order.work().pass(), result.endedMs(), 0, 0));
    }
}
