/** Holds Linkgauge against plain C loops. It is a tool for developers, and no part of the product's jar. */
@NullMarked
package org.linkgauge.internal.overhead;

import org.jspecify.annotations.NullMarked;
