package org.linkgauge.internal.pattern;

/** A ping-pong beside bulk traffic. Its responder is a ping-pong's, and its starter a {@link PacedProbe}. */
final class LoadedPattern extends PingPongPattern {
    @Override
    public String name() {
        return "loaded";
    }
}
