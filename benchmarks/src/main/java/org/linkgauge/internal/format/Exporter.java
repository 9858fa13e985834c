package org.linkgauge.internal.format;

/** Writes results in one format. */
public interface Exporter {
    /** Refuses with a UsageException what it cannot write, so that no file is opened in vain. */
    Document export(Export request);
}
