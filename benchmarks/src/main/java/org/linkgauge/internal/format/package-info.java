/** What every file format implements. Each format has a package below, with its reader beside its writer. */
@NullMarked
package org.linkgauge.internal.format;

import org.jspecify.annotations.NullMarked;
