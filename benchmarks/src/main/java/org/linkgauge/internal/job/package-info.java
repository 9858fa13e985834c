/** A job is a fork: fresh ranks on one transport, and the coordinator that commands them and watches for failure. */
@NullMarked
package org.linkgauge.internal.job;

import org.jspecify.annotations.NullMarked;
