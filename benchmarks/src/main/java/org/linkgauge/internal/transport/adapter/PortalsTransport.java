package org.linkgauge.internal.transport.adapter;

import java.util.Map;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.transport.LinkSetup;

/** Portals 4 matching puts, with logical addressing. */
public final class PortalsTransport extends NativeTransport {
    public PortalsTransport() {
        super(new Adapter(
                "portals", "and Portals 4 (no distribution has it; name its folders in CPPFLAGS and LDFLAGS)"));
    }

    @Override
    public boolean needsEveryAddress() {
        return true;
    }

    @Override
    public Link open(LinkSetup setup) {
        return adapter.open(setup, Map.of());
    }
}
