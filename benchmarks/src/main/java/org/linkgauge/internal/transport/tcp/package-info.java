/** TCP through the JDK's sockets. */
@NullMarked
package org.linkgauge.internal.transport.tcp;

import org.jspecify.annotations.NullMarked;
