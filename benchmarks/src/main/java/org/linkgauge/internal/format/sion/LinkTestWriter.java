package org.linkgauge.internal.format.sion;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.Retest;

/**
 * One series of a matrix as LinkTest 1.2 stores it: a mean one-way time and a step number per directed pair, 0 where
 * there is none. It holds one rank's data at a time.
 */
public final class LinkTestWriter {
    static final String TAG = "LKTST";
    static final int HOST_BYTES = 256;
    static final int COORDINATES = 4;
    static final int SETTINGS = 10;
    private static final int HEAD_BYTES = TAG.length() + 3 * Integer.BYTES + HOST_BYTES + COORDINATES * Integer.BYTES;

    private final Matrix matrix;
    private final int series;
    private final Pairs pairs;
    private final Run run;
    private final int ranks;

    /**
     * What the file says of the run.
     *
     * @param messages the timed messages of each pair; 0 for the fewest samples that any pair has
     * @param allToAllSeconds for each rank, the times of as many all-to-alls as there are other ranks; or empty
     */
    public record Run(int messages, boolean serial, boolean mixed, List<double[]> allToAllSeconds) {
        /** For a matrix that LinkTest's flags did not describe. */
        public static final Run PLAIN = new Run(0, false, false, List.of());
    }

    public LinkTestWriter(Matrix matrix, int series, Pairs pairs, Run run) {
        this.matrix = matrix;
        this.series = series;
        this.pairs = pairs;
        this.run = run;
        ranks = matrix.ranks().size();
        requireStorable(matrix.series().get(series).key().sizeBytes());
    }

    /** Refuses a message size that the payload has no room for. */
    public static void requireStorable(long sizeBytes) {
        if (sizeBytes > Integer.MAX_VALUE) {
            throw new UsageException("LinkTest 1.2's SION file holds message sizes below 2 GiB only");
        }
    }

    /** Writes the whole file in order, and leaves {@code out} open. {@code name} goes into its header. */
    public void write(String name, OutputStream out) throws IOException {
        SionLayout layout = layout();
        byte[] part = layout.header(name);
        long offset = 0;
        for (int rank = 0; rank <= ranks; rank++) {
            long next = rank < ranks ? layout.offsetOf(rank) : layout.footerOffset();
            out.write(Arrays.copyOf(part, (int) (next - offset)));
            offset = next;
            part = rank < ranks ? data(rank) : layout.footer();
        }
        out.write(part);
        out.flush();
    }

    public SionLayout layout() {
        return new SionLayout(
                IntStream.range(0, ranks).mapToLong(this::dataBytes).toArray());
    }

    /** What a rank's task holds. */
    public byte[] data(int rank) {
        byte[] bytes = new byte[Math.toIntExact(dataBytes(rank))];
        ByteBuffer data = ByteBuffer.wrap(bytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(TAG.getBytes(StandardCharsets.US_ASCII))
                .putInt(1)
                .putInt(2)
                .putInt(1)
                .put(SionLayout.padded(matrix.ranks().get(rank).host(), HOST_BYTES))
                .putInt(rank)
                .position(HEAD_BYTES);
        if (rank == 0) {
            putSummary(data);
        }
        int times = data.position();
        int steps = times + ranks * Double.BYTES;
        for (Cell cell : pairs.row(series, rank)) {
            if (cell.ok()) {
                data.putDouble(times + cell.dst() * Double.BYTES, cell.meanNs() / 1e9);
                data.putInt(steps + cell.dst() * Integer.BYTES, cell.step());
            }
        }
        data.position(steps + ranks * Integer.BYTES);
        if (hasAllToAll()) {
            data.putDouble(0);
            Arrays.stream(run.allToAllSeconds().get(rank)).forEach(data::putDouble);
        }
        if (rank == 0) {
            putRetests(data);
        }
        return bytes;
    }

    private long dataBytes(int rank) {
        long own = HEAD_BYTES + 12L * ranks + (hasAllToAll() ? 8L * ranks : 0);
        return rank == 0 ? own + 12 * SETTINGS + 24L * ranks : own;
    }

    private boolean hasAllToAll() {
        return !run.allToAllSeconds().isEmpty();
    }

    private void putSummary(ByteBuffer data) {
        DoubleSummaryStatistics seconds = new DoubleSummaryStatistics();
        IntSummaryStatistics samples = new IntSummaryStatistics();
        for (int src = 0; src < ranks; src++) {
            pairs.row(series, src).stream().filter(Cell::ok).forEach(cell -> {
                seconds.accept(cell.meanNs() / 1e9);
                samples.accept(cell.samples());
            });
        }
        int messages = run.messages() > 0 || samples.getCount() == 0 ? run.messages() : samples.getMin();
        int size = (int) matrix.series().get(series).key().sizeBytes();
        IntStream.of(messages, size, hasAllToAll() ? 1 : 0, 1, run.serial() ? 1 : 0, run.mixed() ? 1 : 0, 0, 0, 0, 1)
                .forEach(data::putInt);
        int end = data.position() + SETTINGS * Double.BYTES;
        putRange(data, seconds);
        putRange(
                data,
                run.allToAllSeconds().stream().flatMapToDouble(Arrays::stream).summaryStatistics());
        data.position(end);
    }

    private static void putRange(ByteBuffer data, DoubleSummaryStatistics seconds) {
        boolean any = seconds.getCount() > 0;
        data.putDouble(any ? seconds.getMin() : 0)
                .putDouble(any ? seconds.getMax() : 0)
                .putDouble(seconds.getAverage());
    }

    /** There is room for as many as there are ranks, slowest first. */
    private void putRetests(ByteBuffer data) {
        List<Retest> retests = matrix.retests().stream()
                .filter(retest -> retest.series() == series)
                .sorted(Comparator.comparingDouble(Retest::firstNs).reversed())
                .limit(ranks)
                .toList();
        int start = data.position();
        for (int i = 0; i < retests.size(); i++) {
            Retest retest = retests.get(i);
            data.putDouble(start + 8 * i, retest.aloneNs() / 1e9)
                    .putDouble(start + 8 * (ranks + i), retest.firstNs() / 1e9)
                    .putInt(start + 16 * ranks + 4 * i, retest.src())
                    .putInt(start + 20 * ranks + 4 * i, retest.dst());
        }
    }
}
