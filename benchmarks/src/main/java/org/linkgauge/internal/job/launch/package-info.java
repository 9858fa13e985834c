/** Starts a job's ranks, and makes sure that they end. */
@NullMarked
package org.linkgauge.internal.job.launch;

import org.jspecify.annotations.NullMarked;
