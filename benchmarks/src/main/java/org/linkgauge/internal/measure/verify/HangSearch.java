package org.linkgauge.internal.measure.verify;

import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** Finds the first size at which a library hangs. Each hang costs a time-out, and a new job. */
final class HangSearch {
    private final LongUnaryOperator fitting;
    private final Set<Long> likely;
    private long passing;
    private Hang first;
    private boolean repeated;

    /** Starts a job, and hands over the means to send a size in it. */
    interface Jobs {
        void run(Consumer<LongConsumer> work);
    }

    /**
     * @param passing a smaller size than that of the hang, which did not hang
     * @param fitting the size that is sent for one that is asked for
     * @param likely where other searches have ended, which is tried first
     */
    HangSearch(long passing, Hang hang, LongUnaryOperator fitting, Set<Long> likely) {
        this.passing = passing;
        this.fitting = fitting;
        this.likely = likely;
        first = hang;
    }

    /** Empty if the size is not the cause: if no new job hangs, or one hangs at a size that has passed, as on a dead link. */
    Optional<Hang> search(Jobs jobs) {
        while (!repeated || !narrow()) {
            try {
                jobs.run(this::bisect);
                return repeated ? Optional.of(first) : Optional.empty();
            } catch (Hang hang) {
                if (hang.sizeBytes() <= passing) {
                    return Optional.empty();
                }
                first = hang;
                repeated = true;
            }
        }
        return Optional.of(first);
    }

    /** Returns only if nothing hangs. */
    private void bisect(LongConsumer send) {
        send.accept(passing);
        while (!narrow()) {
            long next = likely.stream()
                    .flatMap(size -> Stream.of(size - 1, size))
                    .filter(size -> size > passing && size < first.sizeBytes())
                    .findFirst()
                    .orElse((passing + first.sizeBytes()) / 2);
            send.accept(next);
            passing = next;
        }
        if (!repeated) {
            send.accept(first.sizeBytes());
        }
    }

    /** Whether no size that can be sent lies between the two. */
    private boolean narrow() {
        return fitting.applyAsLong(first.sizeBytes() - 1) <= passing || first.sizeBytes() - passing <= 1;
    }
}
