package org.linkgauge.internal.common;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** The run cannot go on: exit status 3. The message names the cause, and is shown without a stack trace. */
public class RunFailure extends RuntimeException {
    private static final String NO_DESCRIPTORS = "Too many open files";
    private static final String DESCRIPTOR_ADVICE = "; raise the limit on file descriptors, 'ulimit -n'";
    private static final String HEAP_ADVICE =
            "; raise it with JAVA_TOOL_OPTIONS=-Xmx, or for a rank with --jvm-arg=-Xmx";

    public RunFailure(String message) {
        super(message);
    }

    public RunFailure(String message, Throwable cause) {
        super(message, cause);
    }

    /** The process needs more descriptors than it may open. */
    public static RunFailure ofDescriptors(String why) {
        return new RunFailure(why + DESCRIPTOR_ADVICE);
    }

    /** Whether an error is no bug of ours, and so is shown without a stack trace. */
    public static boolean expected(Throwable error) {
        return error instanceof RunFailure || error instanceof UsageException || namesALimit(explain(error));
    }

    /** Whether an explanation is of a process that ran out of descriptors or heap, which is no fault of a link or host. */
    public static boolean namesALimit(String explanation) {
        return explanation.contains(DESCRIPTOR_ADVICE)
                || explanation.contains(HEAP_ADVICE)
                || explanation.contains(NO_DESCRIPTORS);
    }

    /** What went wrong, in words. A limit of the process replaces any advice that its symptom suggested. */
    public static String explain(Throwable error) {
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            String words = words(cause);
            if (cause instanceof OutOfMemoryError && words.matches(".*(heap space|GC overhead).*")) {
                return "the Java heap of " + (Runtime.getRuntime().maxMemory() >> 20) + " MiB is full" + HEAP_ADVICE;
            }
            if (words.contains(NO_DESCRIPTORS)) {
                return words.substring(0, words.indexOf(NO_DESCRIPTORS)).replace("(", "")
                        + NO_DESCRIPTORS
                        + DESCRIPTOR_ADVICE;
            }
        }
        return words(error);
    }

    /** The message of one of our own errors, or the name and message of any other. */
    private static String words(Throwable error) {
        if (error instanceof UncheckedIOException unchecked) {
            return words(requireNonNull(unchecked.getCause()));
        }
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
