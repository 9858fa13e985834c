/** The transports that go through a native adapter. */
@NullMarked
package org.linkgauge.internal.transport.adapter;

import org.jspecify.annotations.NullMarked;
