package org.linkgauge.internal.engine.pattern;

import java.util.List;
import org.linkgauge.internal.engine.link.Step;
import org.linkgauge.internal.engine.link.Transfer;

/**
 * One side of a pattern. A run of exchanges is {@code first}, any number of times {@code cycle}, then {@code last}.
 * Either {@code first} and {@code last} are empty and a cycle is one exchange, or together they are one exchange and
 * a cycle ends one and begins the next.
 *
 * @param settling how many cycles after a pause are not typical, because the peer went on meanwhile
 * @param prelude comes before each cycle, and is not timed
 * @param farewell ends the point. A passive side has nothing else, and serves its peer while it waits there.
 */
public record Role(
        List<Step> first, List<Step> cycle, List<Step> last, int settling, List<Step> farewell, List<Step> prelude) {
    public Role(List<Step> first, List<Step> cycle, List<Step> last, int settling) {
        this(first, cycle, last, settling, List.of(), List.of());
    }

    Role endingWith(Transfer receipt) {
        return new Role(first, cycle, last, settling, List.of(Step.post(receipt), Step.await(receipt)), prelude);
    }

    Role after(Transfer barrier) {
        return new Role(first, cycle, last, settling, farewell, Step.atOnce(List.of(barrier)));
    }

    static Role wholeExchanges(int settling, Step... cycle) {
        return new Role(List.of(), List.of(cycle), List.of(), settling);
    }

    /** Answers each arrival. The next receives are posted while the answer is on its way, so they are there in time. */
    static Role answering(Transfer arrival, Transfer answer) {
        return new Role(
                List.of(Step.post(arrival)),
                List.of(Step.await(arrival), Step.post(answer), Step.post(arrival), Step.await(answer)),
                List.of(Step.await(arrival), Step.post(answer), Step.await(answer)),
                0);
    }
}
