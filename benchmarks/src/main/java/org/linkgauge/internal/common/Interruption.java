package org.linkgauge.internal.common;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Tells long-running work that the user pressed Ctrl-C or that the process was asked to end. */
public final class Interruption {
    private static volatile boolean requested;
    private static volatile Runnable onRequest = () -> {};

    private Interruption() {}

    public static void request() {
        requested = true;
        onRequest.run();
    }

    /** Sets what is done at once, on the signal's thread, as the work may not stop before the process is ended. */
    public static void onRequest(Runnable action) {
        onRequest = action;
    }

    public static boolean requested() {
        return requested;
    }

    public static void check() {
        if (requested) {
            throw new RunFailure("interrupted by Ctrl-C or another signal");
        }
    }

    /** Sleeps, and fails if the work is interrupted. */
    public static void pause(Duration time) {
        LockSupport.parkNanos(time.toNanos());
        check();
    }
}
