/** Writes a result in other formats. */
@NullMarked
package org.linkgauge.internal.export;

import org.jspecify.annotations.NullMarked;
