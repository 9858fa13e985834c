/** JMH's JSON. */
@NullMarked
package org.linkgauge.internal.format.jmh;

import org.jspecify.annotations.NullMarked;
