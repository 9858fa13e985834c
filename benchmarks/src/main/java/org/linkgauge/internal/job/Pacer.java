package org.linkgauge.internal.job;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.job.rank.PaceCommands;
import org.linkgauge.internal.platform.host.NamelessFile;
import org.linkgauge.internal.result.Pace;

/** Takes the machine's pace around each point of a job, so that a comparison can tell the machine from the link. */
public final class Pacer {
    private static final List<Integer> PAIR = List.of(0, 1);

    /** The reading after one point serves as that before the next, unless a warm-up lay between. */
    private static final long FRESH_NS = 10_000_000;

    private final Job job;
    private @Nullable Pace last;
    private long lastNs;

    public Pacer(Job job) {
        this.job = job;
        job.askEach(PAIR, rank -> new PaceCommands.Prepare());
        if (job.placement().neighbours(0, PAIR) == 2 && !job.placement().sharesCore(0, PAIR)) {
            NamelessFile file = job.ask(0, new PaceCommands.Offer()).file();
            if (file != null) {
                job.ask(1, new PaceCommands.Accept(file));
            }
        }
    }

    public Pace recent() {
        return last == null || System.nanoTime() - lastNs > FRESH_NS ? now() : last;
    }

    public Pace now() {
        List<Pace> both = job.askEach(PAIR, rank -> new PaceCommands.Read(rank == 0));
        last = both.get(0).meanWith(both.get(1));
        lastNs = System.nanoTime();
        return last;
    }
}
