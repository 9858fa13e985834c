/** Measures every pair of many ranks, step by step, and goes on when some of them fail. */
@NullMarked
package org.linkgauge.internal.measure.matrix;

import org.jspecify.annotations.NullMarked;
