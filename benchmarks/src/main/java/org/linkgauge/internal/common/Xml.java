package org.linkgauge.internal.common;

/** Text for the XML that we write: JUnit's and SVG. */
public final class Xml {
    private Xml() {}

    /** For an element or a quoted attribute. What XML cannot hold becomes a space. */
    public static String text(String value) {
        return value.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replaceAll("[\\p{Cc}\\p{Cs}\\x{FFFE}\\x{FFFF}&&[^\\n]]", " ");
    }
}
