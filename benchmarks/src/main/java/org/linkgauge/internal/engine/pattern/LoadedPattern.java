package org.linkgauge.internal.engine.pattern;

/** A ping-pong beside bulk traffic. Its responder is a ping-pong's, and its initiator a {@link PacedProbe}. */
final class LoadedPattern extends PingPongPattern {
    @Override
    public String name() {
        return "loaded";
    }
}
