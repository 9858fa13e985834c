package org.linkgauge.internal.format.sion;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.common.UsageException;

/** Reads the tasks' data in a SIONlib container of either byte order, in one physical file or several. */
public final class SionFile {
    private static final int NEWEST_FORMAT = 5;

    /** Older formats store a chunk's size before it was rounded up to whole blocks. */
    private static final int FIRST_FORMAT_WITH_TRUE_SIZES = 4;

    private final Path path;
    private final Map<Long, Task> tasks = new HashMap<>();
    private ByteOrder payloadOrder = ByteOrder.LITTLE_ENDIAN;

    private record Task(Path file, long start, long stride, List<Long> usedBytes) {}

    /** Reads the index of a file, and of its further parts, {@code FILE.000001} and so on. */
    public SionFile(Path path) {
        this.path = path;
        int files = readIndex(path);
        for (int part = 1; part < files; part++) {
            readIndex(Path.of(path + String.format(Locale.ROOT, ".%06d", part)));
        }
        if (!LongStream.range(0, tasks.size()).allMatch(tasks::containsKey)) {
            throw damaged(path);
        }
    }

    /** Whether a file begins as a SION file does. */
    public static boolean isOne(Path path) {
        try (InputStream in = Files.newInputStream(path)) {
            return new String(in.readNBytes(4), StandardCharsets.ISO_8859_1).equals("sion");
        } catch (IOException unreadable) {
            return false;
        }
    }

    public int tasks() {
        return tasks.size();
    }

    /** All that a task wrote, in the byte order of its writer. */
    public ByteBuffer data(int rank) {
        Task task = requireNonNull(tasks.get((long) rank));
        long bytes = task.usedBytes().stream().mapToLong(Long::longValue).sum();
        if (bytes > 1 << 28) {
            throw new UsageException(path + " holds " + bytes + " bytes for one task, which no LinkTest result does");
        }
        ByteBuffer data = ByteBuffer.allocate((int) bytes).order(payloadOrder);
        try (FileChannel in = FileChannel.open(task.file())) {
            for (int chunk = 0; chunk < task.usedBytes().size(); chunk++) {
                long start = task.start() + chunk * task.stride();
                data.put(read(in, start, task.usedBytes().get(chunk), task.file()));
            }
        } catch (IOException e) {
            throw unreadable(task.file(), e);
        }
        return data.flip();
    }

    /** Returns the number of physical files. */
    private int readIndex(Path file) {
        try (FileChannel in = FileChannel.open(file)) {
            if (!isOne(file)) {
                throw new UsageException(file + " is not a SION file: it does not begin with 'sion'");
            }
            ByteBuffer fixed = read(in, 0, SionLayout.RANKS_OFFSET, file);
            ByteOrder order = orderOf(fixed.get(4));
            payloadOrder = orderOf(fixed.get(5));
            int format = fixed.order(order).getInt(16);
            int block = fixed.getInt(20);
            int count = fixed.getInt(24);
            if (format > NEWEST_FORMAT) {
                throw new UsageException(
                        file + " has SION format " + format + ", and formats up to " + NEWEST_FORMAT + " are known");
            }
            if (block < 1 || count < 1) {
                throw damaged(file);
            }
            ByteBuffer lists =
                    read(in, SionLayout.RANKS_OFFSET, 16L * count + 12, file).order(order);
            long[] sizes = IntStream.range(count, 2 * count)
                    .mapToLong(at -> lists.getLong(8 * at))
                    .map(size -> format < FIRST_FORMAT_WITH_TRUE_SIZES ? SionLayout.aligned(size, block) : size)
                    .toArray();
            int chunks = lists.getInt(16 * count);
            if (chunks < 1) {
                throw damaged(file);
            }
            ByteBuffer footer = read(in, lists.getLong(16 * count + 4), 8L * count * (chunks + 1L), file)
                    .order(order);
            long start = SionLayout.aligned(SionLayout.headerBytes(count), block);
            long stride = Arrays.stream(sizes).sum();
            for (int task = 0; task < count; task++) {
                List<Long> used = new ArrayList<>();
                for (int chunk = 0; chunk < Math.min(chunks, footer.getLong(8 * task)); chunk++) {
                    used.add(footer.getLong(8 * ((chunk + 1) * count + task)));
                }
                if (used.stream().anyMatch(bytes -> bytes < 0 || bytes > Integer.MAX_VALUE)
                        || tasks.put(lists.getLong(8 * task), new Task(file, start, stride, used)) != null) {
                    throw damaged(file);
                }
                start += sizes[task];
            }
            return fixed.getInt(28);
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    private static ByteOrder orderOf(byte flag) {
        return (flag & 1) == 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
    }

    private static ByteBuffer read(FileChannel in, long offset, long bytes, Path file) throws IOException {
        if (offset < 0 || bytes < 0 || bytes > Math.min(1 << 30, in.size() - offset)) {
            throw damaged(file);
        }
        return ByteBuffer.wrap(Channels.newInputStream(in.position(offset)).readNBytes((int) bytes));
    }

    static UsageException damaged(Path file) {
        return new UsageException(file + " is damaged or cut short; was its job killed, or is the copy incomplete?");
    }

    private static UsageException unreadable(Path file, IOException cause) {
        return new UsageException("cannot read the SION file " + file + ": " + RunFailure.explain(cause), cause);
    }
}
