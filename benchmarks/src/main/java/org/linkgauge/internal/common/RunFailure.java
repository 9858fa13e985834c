package org.linkgauge.internal.common;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** The run cannot go on: exit status 3. The message names the cause, and is shown without a stack trace. */
public class RunFailure extends RuntimeException {
    public RunFailure(String message) {
        super(message);
    }

    public RunFailure(String message, Throwable cause) {
        super(message, cause);
    }

    /** What went wrong, in words: the message of one of our own errors, or the name and message of any other. */
    public static String explain(Throwable error) {
        String message = error.getMessage();
        boolean worded = error instanceof RunFailure || error instanceof UsageException || error instanceof IOException;
        if (error instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (error instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (error instanceof FileAlreadyExistsException) {
            return "a file is in the way";
        }
        if (error instanceof FileSystemException fault && fault.getReason() != null) {
            return fault.getReason();
        }
        return worded && message != null ? message : error.toString();
    }
}
