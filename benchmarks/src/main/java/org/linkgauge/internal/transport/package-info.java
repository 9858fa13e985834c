/** The contract of a transport, and the options that several transports share. */
@NullMarked
package org.linkgauge.internal.transport;

import org.jspecify.annotations.NullMarked;
