/** Finds the importer or exporter for a file. Each format has a package, with its reader beside its writer. */
@NullMarked
package org.linkgauge.internal.format;

import org.jspecify.annotations.NullMarked;
