/** {@code linkgauge run}: sweeps between two ranks, fork by fork. */
@NullMarked
package org.linkgauge.internal.measure.sweep;

import org.jspecify.annotations.NullMarked;
