/** Results as CSV tables. */
@NullMarked
package org.linkgauge.internal.format.csv;

import org.jspecify.annotations.NullMarked;
