/** A rank: one pinned thread that owns a link and obeys commands. It decides nothing, so two ranks cannot disagree. */
@NullMarked
package org.linkgauge.internal.job.rank;

import org.jspecify.annotations.NullMarked;
