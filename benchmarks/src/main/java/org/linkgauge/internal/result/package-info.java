/** The record of a run, as {@code result.json} holds it. It knows no particular transport or pattern. */
@NullMarked
package org.linkgauge.internal.result;

import org.jspecify.annotations.NullMarked;
