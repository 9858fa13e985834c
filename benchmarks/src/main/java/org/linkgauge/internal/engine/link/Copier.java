package org.linkgauge.internal.engine.link;

import java.util.ArrayList;
import java.util.List;
import org.linkgauge.internal.platform.gpu.Gpu;
import org.linkgauge.internal.platform.gpu.GpuStream;

/** The streams of a staged point: one for each way, since a GPU copies both ways at once. */
final class Copier implements AutoCloseable {
    final GpuStream outward = Gpu.current().newStream();
    final GpuStream inward = Gpu.current().newStream();
    private final List<GpuStream.Mark> marks = new ArrayList<>();

    /** A place in the outward stream. A send is through with its marks when it is posted, so all sends share them. */
    GpuStream.Mark mark(int piece) {
        while (marks.size() <= piece) {
            marks.add(outward.newMark());
        }
        return marks.get(piece);
    }

    /** An abandoned transfer may have left copies, which must end before their memory is freed. */
    @Override
    public void close() {
        outward.finish();
        inward.finish();
        marks.forEach(GpuStream.Mark::close);
        outward.close();
        inward.close();
    }
}
