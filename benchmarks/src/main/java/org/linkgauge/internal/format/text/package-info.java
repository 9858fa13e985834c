/** Tables and progress for a terminal. */
@NullMarked
package org.linkgauge.internal.format.text;

import org.jspecify.annotations.NullMarked;
