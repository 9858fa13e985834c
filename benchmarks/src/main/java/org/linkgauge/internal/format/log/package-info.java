/** The text that other benchmarks print, from among whatever else a job's log holds. */
@NullMarked
package org.linkgauge.internal.format.log;

import org.jspecify.annotations.NullMarked;
