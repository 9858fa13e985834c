/** SIONlib's container, and the results of LinkTest 1.2 in it. It knows only results. */
@NullMarked
package org.linkgauge.internal.format.sion;

import org.jspecify.annotations.NullMarked;
