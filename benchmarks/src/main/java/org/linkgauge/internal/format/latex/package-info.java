/** Tables for LaTeX. */
@NullMarked
package org.linkgauge.internal.format.latex;

import org.jspecify.annotations.NullMarked;
