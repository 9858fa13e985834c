/** Records a run as it goes, in its folder. */
@NullMarked
package org.linkgauge.internal.measure.record;

import org.jspecify.annotations.NullMarked;
