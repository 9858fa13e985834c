package org.linkgauge.internal.result;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;

/**
 * Reads the pairs of a stored matrix. Rank 5 has the shard {@code pairs/000005.bin} in the result's folder, with the
 * cells that it started. A shard only grows, so it is the run's journal too: a later record of a pair replaces an
 * earlier one, and a record that was cut short is ignored. A record is 40 little-endian bytes: destination and step as
 * i32, series and state as i16, samples as i32, then mean, minimum, p50, p99, p99.9 and maximum as f32.
 */
public final class Shards implements Pairs {
    public static final String FOLDER = "pairs";

    static final int RECORD_BYTES = 40;
    private static final List<Cell.State> STATES = List.of(Cell.State.values());

    private final Path folder;
    private final int ranks;

    /** {@code folder} holds the {@code result.json} of a matrix with that many ranks. */
    public Shards(Path folder, int ranks) {
        this.folder = folder;
        this.ranks = ranks;
    }

    @Override
    public List<Cell> row(int series, int src) {
        Path file = file(folder, src);
        ByteBuffer bytes;
        try {
            bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        } catch (IOException e) {
            throw new UsageException(
                    "cannot read " + file + ": " + RunFailure.explain(e) + "; a matrix needs its whole folder", e);
        }
        Cell[] byDestination = new Cell[ranks];
        for (int at = 0; at + RECORD_BYTES <= bytes.limit(); at += RECORD_BYTES) {
            // Decoding refuses a record that is none.
            if (bytes.getShort(at + 8) == series || Integer.compareUnsigned(bytes.getInt(at), ranks) >= 0) {
                Cell cell = decode(bytes, at, src, file);
                byDestination[cell.dst()] = cell;
            }
        }
        return Arrays.stream(byDestination).filter(Objects::nonNull).toList();
    }

    /** How many records there are, those that were replaced among them. */
    public long records() {
        return IntStream.range(0, ranks)
                .mapToLong(rank -> file(folder, rank).toFile().length() / RECORD_BYTES)
                .sum();
    }

    static Path file(Path folder, int rank) {
        return folder.resolve(FOLDER).resolve(String.format(Locale.ROOT, "%06d.bin", rank));
    }

    static void encode(Cell cell, ByteBuffer record) {
        record.order(ByteOrder.LITTLE_ENDIAN)
                .putInt(cell.dst())
                .putInt(cell.step())
                .putShort((short) cell.series())
                .putShort((short) STATES.indexOf(cell.state()))
                .putInt(cell.samples())
                .putFloat((float) cell.meanNs())
                .putFloat((float) cell.minNs())
                .putFloat((float) cell.p50Ns())
                .putFloat((float) cell.p99Ns())
                .putFloat((float) cell.p999Ns())
                .putFloat((float) cell.maxNs());
    }

    private Cell decode(ByteBuffer bytes, int at, int src, Path file) {
        int dst = bytes.getInt(at);
        int state = bytes.getShort(at + 10);
        float meanNs = bytes.getFloat(at + 16);
        boolean timeless = state == 0 && !(meanNs > 0 && Float.isFinite(meanNs));
        if (dst < 0 || dst >= ranks || dst == src || state < 0 || state >= STATES.size() || timeless) {
            throw new UsageException(file + " is damaged at byte " + at + "; copy the result's folder again");
        }
        return new Cell(
                bytes.getShort(at + 8),
                src,
                dst,
                bytes.getInt(at + 4),
                STATES.get(state),
                bytes.getInt(at + 12),
                meanNs,
                bytes.getFloat(at + 20),
                bytes.getFloat(at + 24),
                bytes.getFloat(at + 28),
                bytes.getFloat(at + 32),
                bytes.getFloat(at + 36));
    }
}
