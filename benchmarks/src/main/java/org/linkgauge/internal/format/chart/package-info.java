/** The figures of results as curves, for the HTML page, SVG and LaTeX alike. */
@NullMarked
package org.linkgauge.internal.format.chart;

import org.jspecify.annotations.NullMarked;
