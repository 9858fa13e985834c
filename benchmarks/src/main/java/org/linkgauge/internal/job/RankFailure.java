package org.linkgauge.internal.job;

import java.util.Map;
import org.linkgauge.internal.common.RunFailure;

/** A job has failed because of certain ranks, if any, so that a new job without them may succeed. */
public final class RankFailure extends RunFailure {
    private final transient Map<Integer, String> causes;

    RankFailure(String message, Map<Integer, String> causes) {
        super(message);
        this.causes = causes;
    }

    /** What went wrong with each, by its number in that job, as a phrase that follows "it". */
    public Map<Integer, String> causes() {
        return causes;
    }
}
