package org.linkgauge.internal.transport;

import java.util.Map;
import org.linkgauge.internal.link.Link;

/** Portals 4 matching puts, with logical addressing. */
final class PortalsTransport extends NativeTransport {
    PortalsTransport() {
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
