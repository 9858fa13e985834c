/** The list of all transports. */
@NullMarked
package org.linkgauge.internal.transport.registry;

import org.jspecify.annotations.NullMarked;
