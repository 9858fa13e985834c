/** {@code linkgauge verify}: whether the data is right, at every size. */
@NullMarked
package org.linkgauge.internal.measure.verify;

import org.jspecify.annotations.NullMarked;
