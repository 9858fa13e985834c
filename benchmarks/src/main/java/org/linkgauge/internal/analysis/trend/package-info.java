/** The figures of each host, and how hosts and points change from run to run. */
@NullMarked
package org.linkgauge.internal.analysis.trend;

import org.jspecify.annotations.NullMarked;
