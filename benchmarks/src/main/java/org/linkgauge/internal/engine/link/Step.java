package org.linkgauge.internal.engine.link;

import java.util.List;
import java.util.stream.Stream;

/** One call on a transfer. */
public record Step(Action action, Transfer transfer) {
    /** In the order of the bridge's {@code step} in C. */
    public enum Action {
        POST,
        AWAIT
    }

    public static Step post(Transfer transfer) {
        return new Step(Action.POST, transfer);
    }

    public static Step await(Transfer transfer) {
        return new Step(Action.AWAIT, transfer);
    }

    /** Posts all the transfers, and then awaits them all. */
    public static List<Step> atOnce(List<Transfer> transfers) {
        return Stream.concat(
                        transfers.stream().map(Step::post), transfers.stream().map(Step::await))
                .toList();
    }

    /** Takes steps one call at a time. */
    public static Runnable inTurn(List<Step> steps) {
        Step[] all = steps.toArray(Step[]::new);
        return () -> {
            for (Step step : all) {
                step.run();
            }
        };
    }

    void run() {
        if (action == Action.POST) {
            transfer.post();
        } else {
            transfer.await();
        }
    }
}
