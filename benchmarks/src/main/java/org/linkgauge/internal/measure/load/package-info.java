/** {@code run --pattern loaded}: the latency of a probe beside bulk traffic that further ranks make. */
@NullMarked
package org.linkgauge.internal.measure.load;

import org.jspecify.annotations.NullMarked;
