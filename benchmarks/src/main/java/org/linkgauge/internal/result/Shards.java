package org.linkgauge.internal.result;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;

/**
 * Reads the pairs of a stored matrix. Rank 5 has the shard {@code pairs/000005.bin} in the result's folder, with the
 * cells that it started. A shard only grows: a later record of a pair replaces an earlier one, and a record that was cut
 * short is ignored. A record is 40 little-endian bytes: destination and step as i32, series and state as i16, samples as
 * i32, then mean, minimum, p50, p99, p99.9 and maximum as f32.
 *
 * <p>From format 2 on, {@code pairs/000005.aux} has 20 bytes for each record: the time as i64, the pass as i32, the
 * excused time as f32 and the retransmissions as i32. They are all 0 for a record that format 1 wrote.
 */
public final class Shards implements Pairs {
    public static final String FOLDER = "pairs";
    static final int RECORD_BYTES = 40;
    static final int CONTEXT_BYTES = 20;
    private static final int PACKED_BYTES = RECORD_BYTES + CONTEXT_BYTES + Integer.BYTES;
    private static final int RECORDS_PER_READ = 1024;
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
        Cell[] byDestination = new Cell[ranks];
        history(series, src, cell -> byDestination[cell.dst()] = cell);
        return Arrays.stream(byDestination).filter(Objects::nonNull).toList();
    }

    @Override
    public void history(int series, int src, Consumer<Cell> reader) {
        Path file = file(folder, src);
        Path beside = contextFile(folder, src);
        try (InputStream records = Files.newInputStream(file);
                InputStream contexts =
                        Files.exists(beside) ? Files.newInputStream(beside) : InputStream.nullInputStream()) {
            for (long first = 0; ; first += RECORDS_PER_READ) {
                ByteBuffer bytes = read(records, RECORD_BYTES);
                ByteBuffer context = read(contexts, CONTEXT_BYTES);
                for (int index = 0; index < bytes.limit() / RECORD_BYTES; index++) {
                    int at = index * RECORD_BYTES;
                    if (damaged(bytes, at, src)) {
                        throw new UsageException(file + " is damaged at byte " + (first * RECORD_BYTES + at)
                                + "; copy the result's folder again");
                    }
                    if (bytes.getShort(at + 8) == series) {
                        reader.accept(decode(bytes, at, src, decodeContext(context, index * CONTEXT_BYTES)));
                    }
                }
                if (bytes.limit() < RECORDS_PER_READ * RECORD_BYTES) {
                    return;
                }
            }
        } catch (IOException e) {
            throw new UsageException(
                    "cannot read " + file + ": " + RunFailure.explain(e) + "; a matrix needs its whole folder", e);
        }
    }

    /** How many records are there whole, as a format wants them. Those that later ones replaced count too. */
    public long records(int format) {
        return IntStream.range(0, ranks)
                .mapToLong(rank -> Math.min(
                        file(folder, rank).toFile().length() / RECORD_BYTES,
                        format < 2
                                ? Long.MAX_VALUE
                                : contextFile(folder, rank).toFile().length() / CONTEXT_BYTES))
                .sum();
    }

    static Path file(Path folder, int rank) {
        return folder.resolve(FOLDER).resolve(String.format(Locale.ROOT, "%06d.bin", rank));
    }

    static Path contextFile(Path folder, int rank) {
        return folder.resolve(FOLDER).resolve(String.format(Locale.ROOT, "%06d.aux", rank));
    }

    /** A cell with its context, for the way from a rank to the launcher. Such bytes may be joined. */
    public static byte[] pack(Cell cell) {
        return ByteBuffer.allocate(PACKED_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(encode(cell))
                .put(encode(cell.context()))
                .putInt(cell.src())
                .array();
    }

    public static void unpack(byte[] packed, Consumer<Cell> reader) {
        ByteBuffer bytes = ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at < packed.length; at += PACKED_BYTES) {
            int src = bytes.getInt(at + RECORD_BYTES + CONTEXT_BYTES);
            reader.accept(decode(bytes, at, src, decodeContext(bytes, at + RECORD_BYTES)));
        }
    }

    static byte[] encode(Cell cell) {
        return ByteBuffer.allocate(RECORD_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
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
                .putFloat((float) cell.maxNs())
                .array();
    }

    static byte[] encode(Cell.Context context) {
        return ByteBuffer.allocate(CONTEXT_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(context.timeMs())
                .putInt(context.pass())
                .putFloat((float) context.excusedNs())
                .putInt(context.retransmissions())
                .array();
    }

    private static ByteBuffer read(InputStream in, int bytesEach) throws IOException {
        return ByteBuffer.wrap(in.readNBytes(RECORDS_PER_READ * bytesEach)).order(ByteOrder.LITTLE_ENDIAN);
    }

    private boolean damaged(ByteBuffer bytes, int at, int src) {
        int dst = bytes.getInt(at);
        int state = bytes.getShort(at + 10);
        float meanNs = bytes.getFloat(at + 16);
        boolean timeless = state == 0 && !(meanNs > 0 && Float.isFinite(meanNs));
        return dst < 0 || dst >= ranks || dst == src || state < 0 || state >= STATES.size() || timeless;
    }

    private static Cell decode(ByteBuffer bytes, int at, int src, Cell.Context context) {
        return new Cell(
                bytes.getShort(at + 8),
                src,
                bytes.getInt(at),
                bytes.getInt(at + 4),
                STATES.get(bytes.getShort(at + 10)),
                bytes.getInt(at + 12),
                bytes.getFloat(at + 16),
                bytes.getFloat(at + 20),
                bytes.getFloat(at + 24),
                bytes.getFloat(at + 28),
                bytes.getFloat(at + 32),
                bytes.getFloat(at + 36),
                context);
    }

    private static Cell.Context decodeContext(ByteBuffer bytes, int at) {
        return at + CONTEXT_BYTES > bytes.limit() || bytes.getLong(at) == 0
                ? Cell.Context.UNKNOWN
                : new Cell.Context(
                        bytes.getInt(at + 8), bytes.getLong(at), bytes.getFloat(at + 12), bytes.getInt(at + 16));
    }
}
