/** The steps of a matrix, as ranks take them by themselves: partners, barriers and reports. */
@NullMarked
package org.linkgauge.internal.job.step;

import org.jspecify.annotations.NullMarked;
