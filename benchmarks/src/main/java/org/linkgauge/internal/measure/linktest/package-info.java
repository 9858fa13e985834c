/** A matrix as LinkTest runs and reports it. */
@NullMarked
package org.linkgauge.internal.measure.linktest;

import org.jspecify.annotations.NullMarked;
