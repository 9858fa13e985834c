package org.linkgauge.internal.platform.host;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.linkgauge.internal.common.RunFailure;

/** This host's interfaces and addresses. No name is ever resolved, as a host's name often maps to loopback. */
public final class Network {
    private Network() {}

    /** The interfaces that are up and have an address, by name. */
    public static List<NetworkInterface> interfaces() {
        try {
            List<NetworkInterface> usable = new ArrayList<>();
            for (NetworkInterface candidate : Collections.list(NetworkInterface.getNetworkInterfaces())) {
                if (candidate.isUp()) {
                    usable.add(candidate);
                }
            }
            usable.sort(Comparator.comparing(NetworkInterface::getName));
            return usable;
        } catch (SocketException e) {
            throw new RunFailure("cannot list the network interfaces: " + e.getMessage(), e);
        }
    }

    /** An interface's addresses, IPv4 first. Link-local IPv6 ones are left out: their scope means nothing to a peer. */
    public static List<InetAddress> addresses(NetworkInterface device) {
        return device.inetAddresses()
                .filter(address -> address instanceof Inet4Address || !address.isLinkLocalAddress())
                .sorted(Comparator.comparingInt(address -> address.getAddress().length))
                .toList();
    }

    /** Each address that a peer might be given, with its interface. One without a carrier counts, as libraries offer it too. */
    public static Map<String, String> outwardAddresses() {
        Map<String, String> interfaces = new TreeMap<>();
        try {
            NetworkInterface.networkInterfaces()
                    .filter(device -> !device.getName().equals("lo"))
                    .forEach(device ->
                            addresses(device).forEach(address -> interfaces.put(literal(address), device.getName())));
        } catch (SocketException e) {
            throw new RunFailure("cannot list the network interfaces: " + e.getMessage(), e);
        }
        return interfaces;
    }

    /** The name of the interface that has an address, if it is one of this host's. */
    public static Optional<String> owner(InetAddress address) {
        return interfaces().stream()
                .filter(device -> device.inetAddresses()
                        .anyMatch(
                                own -> own.equals(address) || (own.isLoopbackAddress() && address.isLoopbackAddress())))
                .map(NetworkInterface::getName)
                .findFirst();
    }

    /** The interface that carries a connection. Between two addresses of one host that is loopback, whatever they are. */
    public static Optional<String> carrying(InetAddress local, InetAddress remote) {
        return owner(owner(remote).isPresent() ? InetAddress.getLoopbackAddress() : local);
    }

    /** An address in digits, without the scope that Java appends to IPv6. */
    public static String literal(InetAddress address) {
        return address.getHostAddress().replaceFirst("%.*", "");
    }

    /** Reads what {@link #literal} wrote. */
    public static InetAddress parse(String literal) {
        try {
            return InetAddress.getAllByName(literal)[0];
        } catch (UnknownHostException e) {
            throw new RunFailure("'" + literal + "' is not an IP address", e);
        }
    }
}
