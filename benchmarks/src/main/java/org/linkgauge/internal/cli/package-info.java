/** The command line. An option is declared once, as a Setting, for flags, profiles, help and the stored plan alike. */
@NullMarked
package org.linkgauge.internal.cli;

import org.jspecify.annotations.NullMarked;
