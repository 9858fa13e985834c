package org.linkgauge.internal.engine.pattern;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.linkgauge.internal.engine.link.Step;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.result.PatternInfo;
import org.linkgauge.internal.result.Scale;

/** Every rank sends a message to every other at once. None gets ahead, as each needs the others' messages to go on. */
record AllToAllPattern(PatternInfo info) implements Pattern {

    @Override
    public int window(long sizeBytes, @Nullable Integer asked) {
        return asked != null ? asked : 1;
    }

    @Override
    public Scale scale(int window) {
        return scale(window, 2);
    }

    /** The bus bandwidth of nccl-tests is what one rank sends. */
    @Override
    public Scale scale(int window, int ranks) {
        return new Scale(window, Math.multiplyExact(ranks, ranks - 1), 1.0 / ranks);
    }

    @Override
    public Role initiator(TransferFactory transfers) {
        List<TransferFactory> peers = transfers.everyPeer();
        List<Transfer> all = transfers.postsOneByOne()
                ? oneByOne(peers)
                : Stream.concat(
                                peers.stream().map(TransferFactory::receive),
                                peers.stream().map(TransferFactory::send))
                        .toList();
        return Role.wholeExchanges(
                BidirectionalPattern.SETTLING, Step.atOnce(all).toArray(Step[]::new));
    }

    @Override
    public Role responder(TransferFactory transfers) {
        return initiator(transfers);
    }

    /** The receives and the sends of the first operation, then those of the second, and so on. */
    private static List<Transfer> oneByOne(List<TransferFactory> peers) {
        List<List<Transfer>> streams = Stream.of(false, true)
                .flatMap(sending -> peers.stream().map(peer -> peer.oneByOne(sending)))
                .toList();
        return IntStream.range(0, streams.get(0).size())
                .boxed()
                .flatMap(operation -> streams.stream().map(stream -> stream.get(operation)))
                .toList();
    }
}
