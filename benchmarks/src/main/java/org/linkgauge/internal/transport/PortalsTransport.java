package org.linkgauge.internal.transport;

import java.util.List;
import java.util.Map;
import org.linkgauge.internal.link.Link;

/** Portals 4 matching puts, with logical addressing. */
final class PortalsTransport implements Transport {
    private static final Adapter ADAPTER =
            new Adapter("portals", "and Portals 4 (no distribution has it; name its folders in CPPFLAGS and LDFLAGS)");

    @Override
    public String name() {
        return "portals";
    }

    @Override
    public List<TransportOption> options() {
        return List.of();
    }

    @Override
    public boolean needsEveryAddress() {
        return true;
    }

    @Override
    public boolean oneSided() {
        return true;
    }

    @Override
    public void requireInstalled(Map<String, String> options) {
        ADAPTER.requireBuilt();
    }

    @Override
    public Link open(LinkSetup setup) {
        return ADAPTER.open(setup, Map.of());
    }
}
