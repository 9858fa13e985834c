package org.linkgauge.internal.job;

import org.linkgauge.internal.common.RunFailure;

/** All ranks of a job still answer, but no data has moved for the time-out. */
public final class Stall extends RunFailure {
    Stall(String message) {
        super(message);
    }
}
