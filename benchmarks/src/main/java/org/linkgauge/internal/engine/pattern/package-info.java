/** What is timed. A pattern is written once, as steps on a Link, and knows no particular transport. */
@NullMarked
package org.linkgauge.internal.engine.pattern;

import org.jspecify.annotations.NullMarked;
