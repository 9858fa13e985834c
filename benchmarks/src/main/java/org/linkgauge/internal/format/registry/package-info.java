/** Every format by name, and the reading of whatever files a user names. */
@NullMarked
package org.linkgauge.internal.format.registry;

import org.jspecify.annotations.NullMarked;
