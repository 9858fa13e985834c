/** A rank's GPU, through CUDA's driver API and NVML. Nothing here is loaded until a job asks for a GPU. */
@NullMarked
package org.linkgauge.internal.platform.gpu;

import org.jspecify.annotations.NullMarked;
