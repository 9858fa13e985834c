/** Figures as SVG. */
@NullMarked
package org.linkgauge.internal.format.svg;

import org.jspecify.annotations.NullMarked;
