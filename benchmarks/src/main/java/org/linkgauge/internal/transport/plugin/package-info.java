/** Users' own transports. */
@NullMarked
package org.linkgauge.internal.transport.plugin;

import org.jspecify.annotations.NullMarked;
