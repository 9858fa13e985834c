package org.linkgauge.internal.engine.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.linkgauge.internal.engine.link.Collective;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.BufferPart;

/** One rank's buffers for a collective, at each of the places that the operations of a window take in turn. */
final class CollectiveBuffers {
    private final Collective.Kind kind;
    private final long partBytes;
    private final long stride;
    private final List<Buffer> inputs = new ArrayList<>();
    private final List<Buffer> outputs = new ArrayList<>();

    /** {@code rootCopies} gives the root of a broadcast a result too. */
    CollectiveBuffers(
            Collective.Kind kind,
            int rank,
            int ranks,
            long partBytes,
            Buffering buffering,
            boolean rootCopies,
            LongFunction<Buffer> allocator) {
        this.kind = kind;
        this.partBytes = partBytes;
        stride = buffering.count() == 1 ? 0 : kind.mostParts(ranks) * partBytes;
        long given = kind.partsGiven(rank, ranks) * partBytes;
        long got = (rootCopies && kind == Collective.Kind.BROADCAST ? 1 : kind.partsGot(rank, ranks)) * partBytes;
        boolean shared = buffering.inPlace() && given > 0 && got > 0;
        LongFunction<Buffer> room = bytes -> allocator.apply(bytes == 0 ? 0 : (buffering.count() - 1) * stride + bytes);
        Buffer input = room.apply(shared ? Math.max(given, got) : given);
        Buffer output = shared ? input : room.apply(got);
        for (int place = 0; place < buffering.count(); place++) {
            // In place, the smaller buffer is this rank's part of the larger.
            inputs.add(part(input, place * stride + (shared && given < got ? rank * partBytes : 0), given));
            outputs.add(part(output, place * stride + (shared && got < given ? rank * partBytes : 0), got));
        }
    }

    /** So many operations from a place on. */
    Collective from(int place, int count) {
        return new Collective(kind, inputs.get(place), outputs.get(place), partBytes, count, stride);
    }

    /** A window, which begins again at the first place whenever it has passed the last. */
    List<Collective> window(int window) {
        int run = stride == 0 ? window : inputs.size();
        return IntStream.iterate(window, left -> left > 0, left -> left - run)
                .mapToObj(left -> from(0, Math.min(left, run)))
                .toList();
    }

    private static Buffer part(Buffer whole, long start, long bytes) {
        return bytes == whole.size() ? whole : new BufferPart(whole, start, bytes);
    }
}
