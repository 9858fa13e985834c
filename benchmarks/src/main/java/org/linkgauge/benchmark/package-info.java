/**
 * The JMH benchmarks, one for each pattern. Their names and parameters are public; their Java members are for JMH. The
 * score is the one-way time per message.
 */
@NullMarked
package org.linkgauge.benchmark;

import org.jspecify.annotations.NullMarked;
