/** Says whether two sets of measurements differ. The fork is the unit of evidence, never the message. */
@NullMarked
package org.linkgauge.internal.analysis.compare;

import org.jspecify.annotations.NullMarked;
