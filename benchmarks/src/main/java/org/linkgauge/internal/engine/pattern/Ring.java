package org.linkgauge.internal.engine.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.engine.link.Messages;
import org.linkgauge.internal.engine.link.Step;
import org.linkgauge.internal.engine.link.Transfer;
import org.linkgauge.internal.engine.memory.Damage;
import org.linkgauge.internal.engine.memory.Payload;
import org.linkgauge.internal.engine.memory.Slot;

/** Windows whose messages take a number of buffers in turn. Both ends of a link turn alike, so slot meets slot. */
final class Ring implements Transfer {
    private final Messages whole;
    private final int window;

    /** For each place of the ring, the runs of neighbouring slots that make up its window. */
    private final Transfer[][] windows;

    private Runnable onCompletion = () -> {};
    private int place = -1;
    private long filledSlots;

    /** {@code whole} stands for all slots, and {@code preparer} owns the transfers that it makes. */
    Ring(Messages whole, int window, Function<Messages, Transfer> preparer) {
        this.window = window;
        this.whole = whole;
        int slots = whole.count();
        windows = new Transfer[(slots + window - 1) / window][];
        for (int turn = 0; turn < windows.length; turn++) {
            List<Transfer> runs = new ArrayList<>();
            int slot = turn * window;
            for (int left = window; left > 0; slot = 0) {
                int count = Math.min(left, slots - slot);
                runs.add(preparer.apply(new Messages(
                        whole.direction(),
                        whole.peer(),
                        whole.buffer(),
                        whole.offset() + slot * whole.stride(),
                        whole.size(),
                        whole.stride(),
                        count)));
                left -= count;
            }
            windows[turn] = runs.toArray(Transfer[]::new);
        }
    }

    /** A transport can join only its own transfers into one call, so steps on a ring are taken one by one. */
    static Runnable chain(Link link, List<Step> steps) {
        return steps.stream().anyMatch(step -> step.transfer() instanceof Ring)
                ? Step.inTurn(steps)
                : link.chain(steps);
    }

    @Override
    public void post() {
        place = place + 1 == windows.length ? 0 : place + 1;
        filledSlots += window;
        for (Transfer run : windows[place]) {
            run.post();
        }
    }

    @Override
    public void await() {
        for (Transfer run : windows[place]) {
            run.await();
        }
        onCompletion.run();
    }

    @Override
    public boolean test() {
        throw new UnsupportedOperationException("a ring is only awaited");
    }

    /** Sets what to do as soon as a window is complete, before the library is called again. */
    Ring then(Runnable action) {
        onCompletion = action;
        return this;
    }

    /** Compares every slot that a message has reached, all of which were filled as one. */
    Optional<Damage> check(Payload sent) {
        return sent.check(new Slot(whole.buffer(), 0, Math.min(whole.count(), filledSlots) * whole.size(), 0), 0);
    }

    @Override
    public void close() {}
}
