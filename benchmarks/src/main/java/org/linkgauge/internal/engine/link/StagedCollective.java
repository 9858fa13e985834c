package org.linkgauge.internal.engine.link;

import org.linkgauge.internal.engine.memory.Buffer;

/** A collective on stand-ins. The library needs the whole input at once, so there is no pipeline. */
final class StagedCollective implements Transfer {
    private final StagedLink owner;
    private final Collective own;
    private final Buffer input;
    private final Buffer output;
    private final Copier copier;
    private final Transfer once;
    private int left;

    StagedCollective(StagedLink owner, Link link, Collective own) {
        this.owner = owner;
        this.own = own;
        input = owner.standIn(own.input());
        output = owner.standIn(own.output());
        copier = owner.copier();
        once = link.prepare(new Collective(own.kind(), input, output, own.partBytes(), 1));
    }

    @Override
    public void post() {
        left = own.count();
        begin();
    }

    @Override
    public void await() {
        do {
            once.await();
        } while (!endedLast());
    }

    @Override
    public boolean test() {
        return once.test() && endedLast();
    }

    @Override
    public void close() {
        once.close();
        owner.closed();
    }

    private void begin() {
        if (input.size() > 0) {
            copier.outward.copy(input.address(), own.input().address(), input.size());
            copier.outward.finish();
        }
        once.post();
    }

    private boolean endedLast() {
        if (output.size() > 0) {
            copier.inward.copy(own.output().address(), output.address(), output.size());
            copier.inward.finish();
        }
        if (--left > 0) {
            begin();
        }
        return left == 0;
    }
}
