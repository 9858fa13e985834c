/** Reads stored measurements, ours and other tools', into one shape for comparing, reporting and exporting. */
@NullMarked
package org.linkgauge.internal.input;

import org.jspecify.annotations.NullMarked;
