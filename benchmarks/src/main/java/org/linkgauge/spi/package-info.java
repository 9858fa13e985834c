/** What a transport of your own implements. */
@NullMarked
package org.linkgauge.spi;

import org.jspecify.annotations.NullMarked;
