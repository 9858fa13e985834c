/** Starts a job's ranks, and makes sure that they end. */
@NullMarked
package org.linkgauge.internal.launch;

import org.jspecify.annotations.NullMarked;
