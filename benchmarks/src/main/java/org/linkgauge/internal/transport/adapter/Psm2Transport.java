package org.linkgauge.internal.transport.adapter;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.transport.Devices;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.TrafficClasses;

/** Tagged messages on Omni-Path. PSM2's own variables, such as PSM2_DEVICES, apply as usual. */
public final class Psm2Transport extends NativeTransport {
    public Psm2Transport() {
        super(new Adapter("psm2", "libpsm2-dev"), Devices.DEVICE, TrafficClasses.SERVICE_LEVEL);
    }

    @Override
    public boolean oneSided() {
        return false;
    }

    @Override
    public Link open(LinkSetup setup) {
        // PSM2 shows its job key in file names, so it gets a digest of the token and not the token.
        UUID job = UUID.nameUUIDFromBytes(setup.token().getBytes(StandardCharsets.UTF_8));
        Map<String, String> options = new HashMap<>(Map.of("job", job.toString()));
        Devices.rdmaPort(setup).ifPresent(port -> {
            if (!port.device().matches("hfi1_\\d+")) {
                throw new RunFailure(
                        port.device() + " is not an Omni-Path adapter; name one such as hfi1_0 with --device");
            }
            options.put("unit", port.device().substring("hfi1_".length()));
            options.put("unit-port", port.number());
        });
        return adapter.open(
                List.of(),
                setup,
                options,
                description -> TrafficClasses.requireApplied(setup, Adapter.carrier(description), "hfi"));
    }
}
