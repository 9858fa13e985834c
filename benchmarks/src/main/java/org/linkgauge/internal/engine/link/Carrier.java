package org.linkgauge.internal.engine.link;

import org.jspecify.annotations.Nullable;

/**
 * What carries data to a peer, as one end sees it.
 *
 * @param library the library and its version
 * @param protocol what the library chose, if it tells
 * @param device the adapter or interface, if it tells
 */
public record Carrier(
        String library, @Nullable String protocol, @Nullable String device) {}
