package org.linkgauge.internal.common;

/** Bad usage or input: exit status 2. The message names the cause and the fix, and is shown without a stack trace. */
public final class UsageException extends RuntimeException {
    public UsageException(String message) {
        super(message);
    }

    public UsageException(String message, Throwable cause) {
        super(message, cause);
    }
}
