package org.linkgauge.internal.engine.link;

/**
 * A message size at which a library changes its protocol. Some libraries count their headers in.
 *
 * @param setting what sets it, as a user would look it up
 */
public record Threshold(long sizeBytes, String setting) {}
