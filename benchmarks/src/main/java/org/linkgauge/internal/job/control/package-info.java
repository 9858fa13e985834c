/** The control channel: a star of authenticated TCP connections, apart from the link under test. */
@NullMarked
package org.linkgauge.internal.job.control;

import org.jspecify.annotations.NullMarked;
