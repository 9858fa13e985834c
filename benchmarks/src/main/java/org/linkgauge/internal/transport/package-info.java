/** The transports: each implements Link once, and declares its own options. */
@NullMarked
package org.linkgauge.internal.transport;

import org.jspecify.annotations.NullMarked;
