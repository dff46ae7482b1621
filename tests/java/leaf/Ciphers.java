import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The interpreted run uses the library's Java bodies, and so gives the answers for the tuned routines. */
public class Ciphers {
    static final Random RANDOM = new Random(4);

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static AlgorithmParameterSpec parameters(String name, int length) {
        if (name.contains("ECB")) {
            return null;
        }
        if (name.contains("GCM")) {
            return new GCMParameterSpec(128, bytes(12));
        }
        byte[] start = bytes(name.contains("ChaCha") ? 12 : 16);
        Arrays.fill(start, start.length - length % 13, start.length, (byte) -1); // so that a counter carries
        start[start.length - 1] -= (byte) (length % 5);
        return new IvParameterSpec(start);
    }

    static int roundTrips(String name, int keyBytes) throws Exception {
        Cipher encrypting = Cipher.getInstance(name);
        Cipher decrypting = Cipher.getInstance(name);
        int hash = 0;
        for (int length = 0; length < 1500; length += length < 40 ? 1 : 1 + length / 7) {
            var key = new SecretKeySpec(bytes(keyBytes), name.startsWith("AES") ? "AES" : "ChaCha20");
            AlgorithmParameterSpec parameters = parameters(name, length);
            int offset = length % 7;
            int first = length % 3 == 0 ? 0 : length / 3;
            byte[] plain = bytes(offset + length);
            byte[] secret = new byte[length + 40];
            encrypting.init(Cipher.ENCRYPT_MODE, key, parameters);
            int size = encrypting.update(plain, offset, first, secret, 3);
            size += encrypting.doFinal(plain, offset + first, length - first, secret, 3 + size);
            hash = hash * 31 + Arrays.hashCode(secret);
            decrypting.init(Cipher.DECRYPT_MODE, key, parameters);
            size = decrypting.doFinal(secret, 3, size, secret, 3);
            assert Arrays.equals(secret, 3, 3 + size, plain, offset, plain.length) : name + " " + length;
        }
        return hash;
    }

    public static void main(String[] args) throws Exception {
        for (String mode : new String[] {"ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding"}) {
            for (int keyBytes = 16; keyBytes <= 32; keyBytes += 8) {
                System.out.println(mode + " " + roundTrips("AES/" + mode, keyBytes));
            }
        }
        System.out.println(roundTrips("ChaCha20-Poly1305", 32));
    }
}
