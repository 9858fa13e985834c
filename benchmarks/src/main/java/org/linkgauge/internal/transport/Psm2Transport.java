package org.linkgauge.internal.transport;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.linkgauge.internal.common.RunFailure;
import org.linkgauge.internal.link.Link;

/** Tagged messages on Omni-Path. PSM2's own variables, such as PSM2_DEVICES, apply as usual. */
final class Psm2Transport implements Transport {
    private static final Adapter ADAPTER = new Adapter("psm2", "libpsm2-dev");

    @Override
    public String name() {
        return "psm2";
    }

    @Override
    public List<TransportOption> options() {
        return List.of(Devices.DEVICE, Devices.SERVICE_LEVEL);
    }

    @Override
    public void requireInstalled(Map<String, String> options) {
        ADAPTER.requireBuilt();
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
        return ADAPTER.open(setup, options);
    }
}
