package org.linkgauge.internal.link;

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

    void run() {
        if (action == Action.POST) {
            transfer.post();
        } else {
            transfer.await();
        }
    }
}
