package org.linkgauge.internal.job.control;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Each side of a control connection proves that it knows the job's secret, without sending it. */
public final class Secrets {
    static final int NONCE_BYTES = 16;
    static final int PROOF_BYTES = 32;

    private static final String ALGORITHM = "HmacSHA256";
    private static final SecureRandom RANDOM = new SecureRandom();

    private static @Nullable Mac mac;

    private Secrets() {}

    public static String token() {
        return HexFormat.of().formatHex(nonce());
    }

    static byte[] nonce() {
        byte[] nonce = new byte[NONCE_BYTES];
        RANDOM.nextBytes(nonce);
        return nonce;
    }

    /** {@code speaker} names the side, so that its proof is of no use to another. */
    static synchronized byte[] proof(String secret, String speaker, byte[] callerNonce, byte[] listenerNonce) {
        try {
            mac = mac != null ? mac : Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(secret.getBytes(StandardCharsets.UTF_8), ALGORITHM));
            mac.update(callerNonce);
            mac.update(listenerNonce);
            return mac.doFinal(speaker.getBytes(StandardCharsets.UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }
}
