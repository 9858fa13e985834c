/** {@code result.json}, and the JSON export. */
@NullMarked
package org.linkgauge.internal.format.json;

import org.jspecify.annotations.NullMarked;
