/** Comparisons as JUnit reports. */
@NullMarked
package org.linkgauge.internal.format.junit;

import org.jspecify.annotations.NullMarked;
