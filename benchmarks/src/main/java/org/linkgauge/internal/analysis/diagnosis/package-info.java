/** Finds the rank, link or switch that explains a matrix's bad pairs. It knows only results. */
@NullMarked
package org.linkgauge.internal.analysis.diagnosis;

import org.jspecify.annotations.NullMarked;
