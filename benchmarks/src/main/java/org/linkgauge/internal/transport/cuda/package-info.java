/** Copies from GPU to GPU through the CUDA driver. */
@NullMarked
package org.linkgauge.internal.transport.cuda;

import org.jspecify.annotations.NullMarked;
