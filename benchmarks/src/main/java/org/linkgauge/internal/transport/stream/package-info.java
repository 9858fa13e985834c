/** What TCP and users' transports share: transfers that queue on connections. */
@NullMarked
package org.linkgauge.internal.transport.stream;

import org.jspecify.annotations.NullMarked;
