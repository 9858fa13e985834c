package org.linkgauge.internal.format.osu;

import org.linkgauge.internal.format.Importer;
import org.linkgauge.internal.format.InputFile;
import org.linkgauge.internal.result.Source;

/** Reads the tables that the OSU benchmarks print, from among whatever else a job's log holds. */
public final class OsuReader implements Importer {
    @Override
    public boolean recognizes(InputFile file) {
        return file.text().lines().anyMatch(OsuLog::isTitle);
    }

    @Override
    public Source read(InputFile file) {
        return file.reading(() -> OsuLog.read(file.name(), file.text()));
    }
}
