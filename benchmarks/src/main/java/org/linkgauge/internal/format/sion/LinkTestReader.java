package org.linkgauge.internal.format.sion;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.result.Cell;
import org.linkgauge.internal.result.Endpoint;
import org.linkgauge.internal.result.Matrix;
import org.linkgauge.internal.result.Pairs;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.PointKey;
import org.linkgauge.internal.result.Retest;
import org.linkgauge.internal.result.Route;
import org.linkgauge.internal.result.Scale;
import org.linkgauge.internal.result.Series;

/**
 * A SION file of LinkTest 1.2, or of ours, as a matrix with one series. The file names neither transport nor kernel, so
 * its times are taken as those of a ping-pong. It has means, and no percentiles.
 */
public final class LinkTestReader implements Pairs {
    private final Path path;
    private final SionFile file;
    private final int ranks;
    private final int messages;
    private final Matrix matrix;

    /** Throws a UsageException that says why, if the file is anything else. */
    public LinkTestReader(Path path) {
        this.path = path;
        file = new SionFile(path);
        ranks = file.tasks();
        try {
            ByteBuffer first = file.data(0);
            host(first);
            int[] settings = IntStream.range(0, LinkTestWriter.SETTINGS)
                    .map(unused -> first.getInt())
                    .toArray();
            messages = settings[0];
            int allToAllBytes = settings[2] == 1 ? 8 * ranks : 0;
            first.position(first.position() + 8 * LinkTestWriter.SETTINGS + 12 * ranks + allToAllBytes);
            if (settings[1] < 0 || first.remaining() != 24 * ranks) {
                throw SionFile.damaged(path);
            }
            PointKey key = PointKey.plain("linktest", PatternInfo.PING_PONG.name(), settings[1], 1)
                    .between(-1, -1);
            List<String> hosts = IntStream.range(0, ranks)
                    .mapToObj(rank -> host(file.data(rank)))
                    .toList();
            matrix = Matrix.of(Endpoint.on(hosts), List.of(new Series(key, new Scale(2, 1), Route.UNKNOWN)))
                    .withRetests(retests(first));
        } catch (BufferUnderflowException | IllegalArgumentException e) {
            throw SionFile.damaged(path);
        }
    }

    public Matrix matrix() {
        return matrix;
    }

    @Override
    public List<Cell> row(int series, int src) {
        ByteBuffer data = file.data(src);
        host(data);
        int times = data.position() + (src == 0 ? 12 * LinkTestWriter.SETTINGS : 0);
        if (data.limit() < times + 12 * ranks) {
            throw SionFile.damaged(path);
        }
        List<Cell> row = new ArrayList<>();
        for (int dst = 0; dst < ranks; dst++) {
            double meanNs = data.getDouble(times + 8 * dst) * 1e9;
            if (dst != src && isTime(meanNs)) {
                row.add(Cell.ofMean(0, src, dst, data.getInt(times + 8 * ranks + 4 * dst), messages, meanNs));
            }
        }
        return row;
    }

    /** Reads what every task begins with. */
    private String host(ByteBuffer data) {
        String start = text(data.duplicate(), Math.min(8, data.remaining()));
        String tag = Stream.of(LinkTestWriter.TAG, "LinkTest")
                .filter(start::startsWith)
                .findFirst()
                .orElseThrow(() -> new UsageException(path + " is a SION file, but not one that LinkTest wrote"));
        data.position(tag.length());
        String version = data.getInt() + "." + data.getInt() + "." + data.getInt();
        if (!version.startsWith("1.2.")) {
            throw new UsageException(path + " was written by LinkTest " + version
                    + ", whose layout is not known; only files of LinkTest 1.2 and of Linkgauge can be read."
                    + " Measure again with 'linkgauge linktest' and the same flags");
        }
        String host = text(data, LinkTestWriter.HOST_BYTES);
        data.position(data.position() + 4 * LinkTestWriter.COORDINATES);
        return host.replaceAll("\\p{Cntrl}", "?");
    }

    private List<Retest> retests(ByteBuffer data) {
        List<Retest> retests = new ArrayList<>();
        int start = data.position();
        for (int i = 0; i < ranks; i++) {
            double aloneNs = data.getDouble(start + 8 * i) * 1e9;
            double firstNs = data.getDouble(start + 8 * (ranks + i)) * 1e9;
            int src = data.getInt(start + 16 * ranks + 4 * i);
            int dst = data.getInt(start + 20 * ranks + 4 * i);
            if (isTime(aloneNs) && isTime(firstNs) && Math.min(src, dst) >= 0 && Math.max(src, dst) < ranks) {
                retests.add(Retest.once(0, src, dst, firstNs, aloneNs, null));
            }
        }
        return retests;
    }

    /** LinkTest leaves 0 or -1 where it measured nothing. */
    private static boolean isTime(double nanos) {
        return nanos > 1e-3 && nanos < 1e18;
    }

    private static String text(ByteBuffer data, int length) {
        byte[] field = new byte[length];
        data.get(field);
        return new String(field, StandardCharsets.UTF_8).split("\0", 2)[0];
    }
}
