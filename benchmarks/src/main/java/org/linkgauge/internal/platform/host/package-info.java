/** What Linux tells of this machine and does for this process. Nothing here is on the hot path. */
@NullMarked
package org.linkgauge.internal.platform.host;

import org.jspecify.annotations.NullMarked;
