package org.linkgauge.internal.measure.verify;

import org.linkgauge.internal.common.RunFailure;

/** A job stood still in messages of one size. */
final class Hang extends RunFailure {
    private final long sizeBytes;

    Hang(long sizeBytes, String message, Throwable cause) {
        super(message, cause);
        this.sizeBytes = sizeBytes;
    }

    long sizeBytes() {
        return sizeBytes;
    }
}
