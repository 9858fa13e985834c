package org.linkgauge.internal.format.text;

import java.io.PrintWriter;
import java.io.Writer;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.linkgauge.internal.common.Durations;

/** Progress on standard error: a bar that redraws itself on a terminal, and a line per stage anywhere else. */
public final class ProgressBar {
    private static final int WIDTH = 24;
    private static final String CLEAR_LINE = "\r\033[K";

    /** Shorter times are not worth a forecast. */
    private static final double LONG_SECONDS = 30;

    private final PrintWriter err;
    private final boolean terminal;
    private final long total;
    private final LongSupplier clock;
    private long done;
    private long timedFromNs;
    private long timedFromDone;

    public ProgressBar(PrintWriter err, boolean terminal, long total) {
        this(err, terminal, total, System::nanoTime);
    }

    ProgressBar(PrintWriter err, boolean terminal, long total, LongSupplier clock) {
        this.clock = clock;
        timedFromNs = clock.getAsLong();
        this.err = err;
        this.terminal = terminal;
        this.total = total;
    }

    public static ProgressBar silent() {
        return new ProgressBar(new PrintWriter(Writer.nullWriter()), false, Integer.MAX_VALUE);
    }

    public long done() {
        return done;
    }

    /** Says how long some work will take, if that is long. */
    public void forecast(String work, double seconds) {
        if (seconds >= LONG_SECONDS) {
            note(work + " will take about " + Durations.roughly(seconds) + ".");
        }
    }

    /** The steps so far say nothing of how long the others will take. */
    public void skipTo(long doneSoFar) {
        done = Math.min(total, doneSoFar);
        timedFromDone = done;
        timedFromNs = clock.getAsLong();
    }

    /** Says that a longer part of the work begins, after {@code doneSoFar} steps. */
    public void stage(long doneSoFar, String what) {
        done = doneSoFar;
        err.print(terminal ? CLEAR_LINE + line(what) : line(what) + "\n");
        err.flush();
    }

    /** The same, after the steps that have been counted. */
    public void stage(String what) {
        stage(done, what);
    }

    /** On a terminal, says what goes on within a step. */
    public void show(String what) {
        if (terminal) {
            stage(what);
        }
    }

    /** Says that the next step begins. */
    public void step(String what) {
        show(what);
        done = Math.min(total, done + 1);
    }

    /** On a terminal, shows a line without a bar, for work whose length is not known. */
    public void status(String what) {
        if (terminal) {
            err.print(CLEAR_LINE + what);
            err.flush();
        }
    }

    /** Makes room for other output. */
    public void clear() {
        if (terminal) {
            err.print(CLEAR_LINE);
            err.flush();
        }
    }

    /** Prints a line that stays. */
    public void note(String text) {
        clear();
        err.println(text);
        err.flush();
    }

    private String line(String what) {
        int filled = (int) (WIDTH * done / total);
        double leftSeconds = done <= timedFromDone
                ? 0
                : (clock.getAsLong() - timedFromNs) / 1e9 * (double) (total - done) / (double) (done - timedFromDone);
        return String.format(
                Locale.ROOT,
                "[%s%s] %3d%% %s%s",
                "#".repeat(filled),
                ".".repeat(WIDTH - filled),
                100 * done / total,
                what,
                leftSeconds < LONG_SECONDS ? "" : ", about " + Durations.roughly(leftSeconds) + " left");
    }
}
