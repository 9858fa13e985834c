package org.linkgauge.internal.result;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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
    private static final int RECORD_WORDS = RECORD_BYTES / Integer.BYTES;
    private static final int CONTEXT_WORDS = CONTEXT_BYTES / Integer.BYTES;
    private static final int PACKED_BYTES = RECORD_BYTES + CONTEXT_BYTES + Integer.BYTES;
    private static final int RECORDS_PER_READ = 1024;
    private static final Cell.State[] STATES = Cell.State.values();

    private final Path folder;
    private final int ranks;

    /** {@code folder} holds the {@code result.json} of a matrix with that many ranks. */
    public Shards(Path folder, int ranks) {
        this.folder = folder;
        this.ranks = ranks;
    }

    @Override
    public List<Cell> row(int series, int src) {
        List<Cell> cells = new ArrayList<>();
        history(series, src, cells::add);
        // A table of all ranks is the faster, unless nearly all of it would be empty.
        if (cells.size() < ranks / Long.SIZE) {
            Map<Integer, Cell> latest = new TreeMap<>();
            cells.forEach(cell -> latest.put(cell.dst(), cell));
            return List.copyOf(latest.values());
        }
        Cell[] byDestination = new Cell[ranks];
        cells.forEach(cell -> byDestination[cell.dst()] = cell);
        cells.clear();
        for (Cell cell : byDestination) {
            if (cell != null) {
                cells.add(cell);
            }
        }
        return cells;
    }

    @Override
    public void history(int series, int src, Consumer<Cell> reader) {
        read(series, series + 1, src, reader);
    }

    @Override
    public void ofAllSeries(int count, int src, Consumer<Cell> reader) {
        read(0, count, src, reader);
    }

    private void read(int fromSeries, int toSeries, int src, Consumer<Cell> reader) {
        Path file = file(folder, src);
        Path beside = contextFile(folder, src);
        try (InputStream records = Files.newInputStream(file);
                InputStream contexts =
                        beside.toFile().exists() ? Files.newInputStream(beside) : InputStream.nullInputStream()) {
            long count = Files.size(file) / RECORD_BYTES;
            int most = (int) Math.min(count, RECORDS_PER_READ);
            byte[] bytes = new byte[most * RECORD_BYTES];
            int[] words = new int[most * RECORD_WORDS];
            int[] context = new int[most * CONTEXT_WORDS];
            for (long first = 0; first < count; first += most) {
                int read = read(records, bytes, words) / RECORD_WORDS;
                int known = read(contexts, bytes, context) / CONTEXT_WORDS;
                for (int index = 0; index < read; index++) {
                    int at = index * RECORD_WORDS;
                    if (damaged(words, at, src)) {
                        throw new UsageException(file + " is damaged at byte " + (first + index) * RECORD_BYTES
                                + "; copy the result's folder again");
                    }
                    int series = (short) words[at + 2];
                    if (series >= fromSeries && series < toSeries) {
                        reader.accept(decode(
                                words,
                                at,
                                src,
                                index < known ? decodeContext(context, index * CONTEXT_WORDS) : Cell.Context.UNKNOWN));
                    }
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
        return folder.resolve(stem(rank) + ".bin");
    }

    static Path contextFile(Path folder, int rank) {
        return folder.resolve(stem(rank) + ".aux");
    }

    private static String stem(int rank) {
        String digits = Integer.toString(rank);
        return FOLDER + "/" + "0".repeat(Math.max(0, 6 - digits.length())) + digits;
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
        int[] words = new int[packed.length / Integer.BYTES];
        ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(words);
        for (int at = 0; at < words.length; at += PACKED_BYTES / Integer.BYTES) {
            reader.accept(decode(
                    words, at, words[at + RECORD_WORDS + CONTEXT_WORDS], decodeContext(words, at + RECORD_WORDS)));
        }
    }

    static byte[] encode(Cell cell) {
        return ByteBuffer.allocate(RECORD_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(cell.dst())
                .putInt(cell.step())
                .putShort((short) cell.series())
                .putShort((short) Arrays.binarySearch(STATES, cell.state()))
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

    /** Fills as many words as the file has left, and returns their number. Words decode far faster than a buffer does. */
    private static int read(InputStream in, byte[] bytes, int[] words) throws IOException {
        int count = in.readNBytes(bytes, 0, words.length * Integer.BYTES) / Integer.BYTES;
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(words, 0, count);
        return count;
    }

    private boolean damaged(int[] words, int at, int src) {
        int dst = words[at];
        int state = words[at + 2] >> Short.SIZE;
        float meanNs = Float.intBitsToFloat(words[at + 4]);
        boolean timeless = state == 0 && !(meanNs > 0 && meanNs < Float.POSITIVE_INFINITY);
        return dst < 0 || dst >= ranks || dst == src || state < 0 || state >= STATES.length || timeless;
    }

    private static Cell decode(int[] words, int at, int src, Cell.Context context) {
        return new Cell(
                (short) words[at + 2],
                src,
                words[at],
                words[at + 1],
                STATES[words[at + 2] >> Short.SIZE],
                words[at + 3],
                Float.intBitsToFloat(words[at + 4]),
                Float.intBitsToFloat(words[at + 5]),
                Float.intBitsToFloat(words[at + 6]),
                Float.intBitsToFloat(words[at + 7]),
                Float.intBitsToFloat(words[at + 8]),
                Float.intBitsToFloat(words[at + 9]),
                context);
    }

    private static Cell.Context decodeContext(int[] words, int at) {
        long timeMs = (long) words[at + 1] << Integer.SIZE | Integer.toUnsignedLong(words[at]);
        return timeMs == 0
                ? Cell.Context.UNKNOWN
                : new Cell.Context(words[at + 2], timeMs, Float.intBitsToFloat(words[at + 3]), words[at + 4]);
    }
}
