/** Formats for the tools that run a cluster. */
@NullMarked
package org.linkgauge.internal.format.operations;

import org.jspecify.annotations.NullMarked;
