/** Shows a result to people. */
@NullMarked
package org.linkgauge.internal.report;

import org.jspecify.annotations.NullMarked;
