import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Random;

/** The interpreted run uses the library's Java bodies, and so gives the answers for the tuned routines. */
public class TextKernels {
    static final Random RANDOM = new Random(1);
    static long digest;

    static void mix(long value) {
        digest = (digest ^ value) * 0x9e3779b97f4a7c15L + (digest >>> 29);
    }

    static void mix(byte[] bytes) {
        for (byte value : bytes) {
            mix(value);
        }
    }

    static void mix(char[] chars) {
        for (char value : chars) {
            mix(value);
        }
    }

    static char[] text(int length, String alphabet) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) {
            chars[i] = alphabet.charAt(RANDOM.nextInt(alphabet.length()));
        }
        return chars;
    }

    static void compare(char[] chars) {
        String original = new String(chars);
        for (int i = 0; i < chars.length; i++) {
            char saved = chars[i];
            chars[i] ^= i % 2 == 0 ? 1 : 0x80;
            String changed = new String(chars);
            chars[i] = saved;
            mix(original.compareTo(changed));
            mix(original.equals(changed) ? 1 : 0);
            mix(original.substring(0, i).compareTo(changed));
        }
        mix(original.equals(new String(chars)) ? 1 : 0);
        mix(original.hashCode());
    }

    static void search(String text) {
        for (int from = -1; from <= text.length() + 1; from += 1 + text.length() / 12) {
            for (char wanted : "ab\u00e9\u4e16z\0".toCharArray()) {
                mix(text.indexOf(wanted, from));
            }
            for (int length : new int[] {0, 1, 2, 3, 7, 17, 40}) {
                int start = Math.max(0, text.length() - length - (from & 3));
                mix(text.indexOf(text.substring(start, Math.min(start + length, text.length())), from));
            }
            mix(text.indexOf("abba", from));
            mix(text.indexOf("a\0", from));
        }
    }

    static void convert(char[] chars) {
        for (int skip = 0; skip < Math.min(chars.length, 3); skip++) {
            String text = new String(chars, skip, chars.length - skip);
            char[] copy = new char[chars.length + 5];
            text.getChars(0, text.length(), copy, skip + 1);
            mix(copy);
            mix(new StringBuilder("\u4e16").append(text).substring(1 + skip / 2).toCharArray());
            for (Charset charset : List.of(UTF_8, ISO_8859_1, US_ASCII)) {
                byte[] bytes = text.getBytes(charset);
                mix(bytes);
                mix(new String(bytes, charset).hashCode());
                ByteBuffer encoded = ByteBuffer.allocate(chars.length + 2).position(skip);
                charset.newEncoder().encode(CharBuffer.wrap(chars, skip, chars.length - skip), encoded, true);
                mix(encoded.flip().hashCode());
            }
        }
    }

    public static void main(String[] args) {
        for (String alphabet : List.of("ab", "a".repeat(30) + "b\u00e9", "aaab".repeat(10) + "\u00e9\u4e16", "\u4e16\u6161a")) {
            for (int length = 0; length <= 100; length++) {
                char[] chars = text(length, alphabet);
                compare(chars);
                search(new String(chars));
                convert(chars);
            }
            System.out.println(Long.toHexString(digest));
        }
    }
}
