/** {@code run --find-cliffs}: the sizes at which a library's change of protocol shows in the time. */
@NullMarked
package org.linkgauge.internal.measure.cliff;

import org.jspecify.annotations.NullMarked;
