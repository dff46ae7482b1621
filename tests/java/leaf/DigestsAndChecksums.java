import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** The interpreted run uses the library's own code, and so gives the answers for the tuned routines. */
public class DigestsAndChecksums {
    static final byte[] DATA = new byte[30_000];

    static long checksums(Checksum checksum) {
        ByteBuffer direct = ByteBuffer.allocateDirect(DATA.length).put(DATA);
        for (int length = 0; length < 600; length++) {
            checksum.update(DATA, length % 17, length);
            checksum.update(length);
            checksum.update(direct.clear().position(length % 13).limit(length % 13 + length));
        }
        checksum.update(DATA);
        byte[] largest = new byte[20_000];
        Arrays.fill(largest, (byte) -1);
        checksum.update(largest);
        return checksum.getValue();
    }

    static String digests(MessageDigest digest) {
        byte[] chained = {};
        for (int length = 0; length < 420; length += length < 140 ? 1 : 7) {
            digest.update(chained, 0, length % 2 * chained.length);
            digest.update(DATA, length % 9, length);
            byte[] next = digest.digest();
            for (int i = 0; i < chained.length; i++) {
                next[i] ^= chained[i];
            }
            chained = next;
        }
        return HexFormat.of().formatHex(chained);
    }

    static int encodings(Base64.Encoder encoder, Base64.Decoder decoder) {
        int hash = 0;
        for (int length = 0; length < 260; length++) {
            byte[] plain = Arrays.copyOfRange(DATA, length, 2 * length);
            byte[] text = encoder.encode(plain);
            assert Arrays.equals(plain, decoder.decode(text)) : length;
            hash = hash * 31 + Arrays.hashCode(text);
            try {
                text[length * 7 % Math.max(1, text.length)] = (byte) length;
                hash += Arrays.hashCode(decoder.decode(text));
            } catch (IllegalArgumentException | ArrayIndexOutOfBoundsException e) {
                hash += e.getMessage().hashCode();
            }
        }
        return hash;
    }

    public static void main(String[] args) throws Exception {
        new Random(3).nextBytes(DATA);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            System.out.println(checksums(checksum));
        }
        for (String name : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512", "SHA3-256")) {
            System.out.println(digests(MessageDigest.getInstance(name)));
        }
        System.out.println(encodings(Base64.getEncoder(), Base64.getDecoder()));
        System.out.println(encodings(Base64.getUrlEncoder(), Base64.getUrlDecoder()));
        System.out.println(encodings(Base64.getMimeEncoder(), Base64.getMimeDecoder()));
    }
}
