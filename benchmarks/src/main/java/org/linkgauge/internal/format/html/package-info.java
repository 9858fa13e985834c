/** {@code report.html}. */
@NullMarked
package org.linkgauge.internal.format.html;

import org.jspecify.annotations.NullMarked;
