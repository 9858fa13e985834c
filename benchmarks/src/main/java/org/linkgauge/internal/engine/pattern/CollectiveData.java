package org.linkgauge.internal.engine.pattern;

import java.util.Optional;
import java.util.stream.IntStream;
import org.linkgauge.internal.engine.link.Collective;
import org.linkgauge.internal.engine.memory.Buffer;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.engine.memory.Floats;
import org.linkgauge.internal.engine.memory.Payload;
import org.linkgauge.internal.engine.memory.Slot;

/** What one rank gives to a collective, and what it must get. A part that is only moved is a message of its sender's. */
final class CollectiveData {
    private final Collective collective;
    private final int rank;
    private final int ranks;
    private final Buffering buffering;
    private long round;
    private boolean unchecked;

    CollectiveData(Collective collective, int rank, int ranks, Buffering buffering) {
        this.collective = collective;
        this.rank = rank;
        this.ranks = ranks;
        this.buffering = buffering;
        round = buffering.firstMessage();
    }

    /** Gives the input new data, and empties the output. */
    void stageNext() {
        round++;
        new Slot(collective.output(), 0, collective.output().size(), 0).clear();
        if (collective.kind().sums()) {
            new Floats(ranks, round).fill(collective.input(), rank);
        } else {
            Payload own = buffering.payload(rank);
            IntStream.range(0, collective.kind().partsGiven(rank, ranks))
                    .forEach(part -> own.fill(slot(collective.input(), part, part)));
        }
        unchecked = true;
    }

    Optional<Damage> checkLast() {
        if (!unchecked) {
            return Optional.empty();
        }
        unchecked = false;
        // The part of each sender's input that is meant for this rank.
        int own = collective.kind().partsGiven(0, ranks) > 1 ? rank : 0;
        if (collective.kind().sums()) {
            return new Floats(ranks, round).check(collective.output(), own * collective.partBytes());
        }
        return IntStream.range(0, (int) (collective.output().size() / Math.max(1, collective.partBytes())))
                .mapToObj(sender ->
                        buffering.payload(sender).check(slot(collective.output(), sender, own), round * ranks))
                .flatMap(Optional::stream)
                .findFirst();
    }

    private Slot slot(Buffer buffer, int place, int partOfSender) {
        return new Slot(buffer, place * collective.partBytes(), collective.partBytes(), round * ranks + partOfSender);
    }
}
