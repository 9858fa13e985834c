/** Units, names, files and the two kinds of error: what every other package may use. */
@NullMarked
package org.linkgauge.internal.common;

import org.jspecify.annotations.NullMarked;
