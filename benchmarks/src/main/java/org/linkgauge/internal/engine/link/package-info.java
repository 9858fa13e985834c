/** The narrow contract between patterns and transports. */
@NullMarked
package org.linkgauge.internal.engine.link;

import org.jspecify.annotations.NullMarked;
