package org.linkgauge.internal.transport.plugin;

import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.linkgauge.internal.common.UsageException;
import org.linkgauge.internal.engine.link.Link;
import org.linkgauge.internal.platform.host.Host;
import org.linkgauge.internal.transport.Devices;
import org.linkgauge.internal.transport.LinkSetup;
import org.linkgauge.internal.transport.Transport;
import org.linkgauge.internal.transport.TransportOption;
import org.linkgauge.internal.transport.tcp.TcpTransport;
import org.linkgauge.spi.TransportProvider;

/** A user's {@link TransportProvider} as a transport. */
public record PluginTransport(String name, TransportProvider provider) implements Transport {
    /** The key under which the value of {@code --class-path} travels with the transport options. */
    public static final String CLASS_PATH = "class-path";

    /** Finds the transports in some jars or folders, and on the JVM's own class path. */
    public static List<Transport> find(List<Path> classPath) {
        ClassLoader loader = new URLClassLoader(
                classPath.stream().map(PluginTransport::url).toArray(URL[]::new),
                TransportProvider.class.getClassLoader());
        try {
            return ServiceLoader.load(TransportProvider.class, loader).stream()
                    .map(ServiceLoader.Provider::get)
                    .<Transport>map(PluginTransport::of)
                    .toList();
        } catch (ServiceConfigurationError | LinkageError e) {
            throw new UsageException(
                    "cannot load a transport: " + e + (e.getCause() == null ? "" : ", from " + e.getCause())
                            + "; the class path must hold it with all its dependencies, built for this Java",
                    e);
        }
    }

    @Override
    public List<TransportOption> options() {
        return List.of(Devices.INTERFACE, TcpTransport.IP);
    }

    @Override
    public Optional<String> foreignCode() {
        return Optional.of("the transport " + name + " (" + provider.getClass().getName() + ")");
    }

    /** Libraries look for their own services through the thread's class loader. */
    @Override
    public Link open(LinkSetup setup) {
        Thread.currentThread().setContextClassLoader(provider.getClass().getClassLoader());
        return new PluginLink(this, setup, TcpTransport.address(setup));
    }

    private static PluginTransport of(TransportProvider provider) {
        String name;
        try {
            name = String.valueOf(provider.name());
        } catch (RuntimeException e) {
            throw new UsageException(provider.getClass().getName() + " threw " + e + " when asked for its name", e);
        }
        if (!name.matches("[a-z][a-z0-9-]*") || name.equals("null")) {
            throw new UsageException(provider.getClass().getName() + " calls itself '" + name
                    + "'; a transport's name has lower-case letters, digits and hyphens");
        }
        return new PluginTransport(name, provider);
    }

    private static URL url(Path entry) {
        if (!Files.exists(entry)) {
            throw new UsageException("there is no " + entry + " on " + Host.name()
                    + "; every host needs the class path at the same place");
        }
        try {
            return entry.toUri().toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
