package org.linkgauge.internal.job.launch;

import java.util.Optional;

/** A launcher that starts what a {@link LaunchSpec} asks for. */
interface SpecLauncher extends Launcher {
    LaunchSpec spec();

    @Override
    default int ranks() {
        return spec().ranks();
    }

    @Override
    default boolean local() {
        return spec().kind() == LaunchSpec.Kind.LOCAL;
    }

    @Override
    default Optional<String> host(int rank) {
        return spec().hosts().isEmpty()
                ? Optional.empty()
                : Optional.of(spec().hosts().get(rank));
    }
}
