package org.linkgauge.internal.transport.adapter;

import java.util.List;
import java.util.Map;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.TransportOption;

/** A transport that is one native adapter, and has that adapter's name. */
abstract class NativeTransport implements Transport {
    final Adapter adapter;
    private final List<TransportOption> options;

    NativeTransport(Adapter adapter, TransportOption... options) {
        this.adapter = adapter;
        this.options = List.of(options);
    }

    @Override
    public final String name() {
        return adapter.name();
    }

    @Override
    public final List<TransportOption> options() {
        return options;
    }

    @Override
    public boolean oneSided() {
        return true;
    }

    @Override
    public final void requireInstalled(Map<String, String> given) {
        adapter.requireBuilt();
    }
}
