/** Message buffers: an address with a kind. */
@NullMarked
package org.linkgauge.internal.engine.memory;

import org.jspecify.annotations.NullMarked;
