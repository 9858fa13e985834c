/** HdrHistogram's percentile listing. */
@NullMarked
package org.linkgauge.internal.format.hgrm;

import org.jspecify.annotations.NullMarked;
