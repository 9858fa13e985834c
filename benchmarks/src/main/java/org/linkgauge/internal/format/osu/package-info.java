/** The tables of the OSU benchmarks. */
@NullMarked
package org.linkgauge.internal.format.osu;

import org.jspecify.annotations.NullMarked;
