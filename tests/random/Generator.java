import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Writes one Java program for each seed, by expanding templates. In a template, a dollar and a letter stand
 * for a random expression, variable or statement: see {@link #expand(char)}.
 */
final class Generator {
    static final int HELPERS = 2;

    static final String[] INT_LEAVES = {"$i", "$i", "$i", "$k", "$k", "$n", "$n", "a", "b"};
    static final String[] INTS = {
        "($I + $I)", "($I - $I)", "($I * $I)", "($I * $n)", "($I & $I)", "($I | $I)", "($I ^ $I)", "($I << $I)",
        "($I >> $n)", "($I >>> $I)", "($I / $p)", "($I % $p)", "($I / ($I | 1))", "($I % b)", "(-$i)", "(~$I)",
        "(byte) $I", "(short) $I", "(int) (char) $I", "(int) $L", "(int) $D", "(int) $F", "($B ? $I : $I)",
        "Math.min($I, $I)", "Math.max($I, $I)", "Math.abs($I)", "Integer.bitCount($I)", "Long.compare($L, $L)",
        "Integer.rotateLeft($I, $n)", "Long.numberOfLeadingZeros($L)", "Integer.reverseBytes($I)",
        "Integer.compareUnsigned($I, $I)", "Math.floorMod($I, $p)", "Double.compare($D, $D)", "$A[$X]", "$A[$X]",
        "bytes[$X]", "shorts[$X]", "(int) chars[$X]", "(bytes[$X] & 255)", "$A.length", "$o.i", "$o.i", "$o.b",
        "(int) $o.c", "data.count", "data.shared", "data.cell.i", "(int) $w", "$s.area($I | 1)", "$o.bump($I)",
        "$o.divide(b)", "small[$I & 3]", "small[1]", "base.apply($I)", "java.util.Objects.checkIndex($X, 20)",
        "(any instanceof Support.Cell c$u ? 1 : any instanceof Integer ? (Integer) any : 2)",
        "Math.addExact($k, a)", "Integer.divideUnsigned($I, $p)", "\"abcdefghijklmnopqrstuvw\".charAt($X)",
    };
    static final String[] LONG_LEAVES = {"$l", "$l", "c", "(long) $i", "(long) $k", "$nL", "0x123456789abL"};
    static final String[] LONGS = {
        "($L + $L)", "($L - $I)", "($L * $L)", "($L & $L)", "($L | $L)", "($L ^ $L)", "($L << $I)", "($L >> $n)",
        "($L >>> $I)", "($L / $p)", "($L % $p)", "($L / ($L | 1))", "(long) $I", "($I & 0xffffffffL)", "(long) $D",
        "($B ? $L : $L)", "Math.max($L, $L)", "Math.abs($L)", "longs[$X]", "$o.l", "(long) boxed",
        "Math.multiplyHigh($L, $L)", "Long.rotateRight($L, $I)", "Math.round($D)", "Math.round($F)", "Math.multiplyExact($l & 1023, c)",
    };
    static final String[] DOUBLE_LEAVES = {"$d", "$d", "d", "(double) $i", "0.5", "-3.0"};
    static final String[] DOUBLES = {
        "($D + $D)", "($D - $F)", "($D * $D)", "($D / $D)", "($D / 4)", "(- $d)", "Math.sqrt($D)", "Math.abs($D)",
        "Math.min($D, $D)", "Math.max($D, $D)", "Math.floor($D)", "(double) $L", "doubles[$X]", "$o.d",
        "($B ? $D : $D)", "($D * -1)",
    };
    static final String[] FLOAT_LEAVES = {"f0", "f0", "1.5f", "(float) $i"};
    static final String[] FLOATS = {"($F + $F)", "($F * $F)", "(float) $D", "floats[$X]", "Math.min($F, $F)"};
    static final String[] CONDITION_LEAVES = {"($i < $i)", "(a > b)", "(($i & 1) == 0)", "($k < $n)", "data.isLate"};
    static final String[] CONDITIONS = {
        "($I $r $I)", "($I $r $I)", "($I $r $n)", "($k $r $i)", "($L $r $L)", "($D $r $D)", "!($F $r $F)",
        "($B && $B)", "($B || $B)", "($o == $o)", "($o.next == null)", "($w == $w)", "(any == $w)", "(any == $o)",
        "($s instanceof Support.Square)", "$w.equals(any)", "(($I & 15) == 3)", "(data.isLate && $B)",
    };
    static final String[] CELL_LEAVES = {"$o", "$o", "new Support.Cell($i, $l)"};
    static final String[] CELLS = {
        "new Support.Cell($I, $L)", "new Support.Cell($I, $L)", "$o.plus($O)", "($B ? $O : $O)", "data.cell",
        "($o.next != null ? o0.next == null ? o1 : o0.next : o2)", "(data.isLate ? new Support.Wide($I) : $O)",
    };
    static final String[] INDEXES = {
        "$k", "$k", "$k", "$k", "$k", "$k + 1", "$k - 1", "19 - $k", "($I & 15)", "($I & 15)", "3", "a", "$k * 2",
        "($I >>> 1) % 20", "$k + b",
    };
    static final String[] SIMPLE_STATEMENTS = {
        "$i = $I;", "$i = $I;", "$i += $I;", "$i++;", "$l = $L;", "$l += $I;", "$d = $D;", "f0 += $F;",
        "$A[$X] = $I;", "$A[$X] += $I;", "longs[$X] = $L;", "bytes[$X] = (byte) $I;", "chars[$X] = (char) $I;",
        "doubles[$X] = $D;", "$o = $O;", "$o = $O;", "$o.i = $I;", "$o.l += $L;", "$o.b = (byte) $I;", "$o.c++;",
        "$o.d = $D;", "$o.next = $O;", "$o.any = $w;", "any = $o.any;", "$w = (int) $I;", "$w++;", "boxed += $I;",
        "any = $o;", "any = $w;", "if ($B) data.sink = $o;", "if (($I & 31) == 0) data.sink = $w;", "data.count++;",
        "data.shared = $I;", "data.objects[$I & 3] = any;", "small[$I & 3] = $I;", "small[2] = $I;",
        "small = new int[] {$I, $i, 0, $n};", "$s = new Support.Square($I);", "$s = new Support.Strip($I, $L);",
        "$s = new Support.Pair($s, $s);", "{ int x$u = $I; $s = scale -> scale + a; }", "data.cell.i = $I;",
        "System.arraycopy($A, $I & 3, $A, $I & 7, $I & 7);", "if (data.isLate && $B) base = new Derived();",
        "if (data.isLate && $B) return $L;", "if (data.isLate && $B) throw new IllegalStateException();",
        "System.arraycopy(bytes, $I & 7, bytes, $I & 7, bytes.length - 8);",
        "System.arraycopy(new Object[] {$o, $w}, 0, data.objects, $I & 1, 1 + ($I & 1));",
        "if ($B) $i = $I;", "if ($i < $i) $l = $l;", "$i = small.clone()[$I & 3];",
        "{ int[][] grid = new int[2][b % 5]; grid[1][0] = $I; data.sink = grid[$I & 1]; }",
        "$i = (new long[a & 3][2][$I & 3])[0][1].length;",
        "$i = $i * 31 + $n;", "i2 = $n;", "l1 = l1 * 33 + $n;", "$d = $D $r $D ? 2.5 : $D;",
        "f0 = $F $r $F ? $F : 0.25f;", "$i += Integer.valueOf($B ? a : 3) == $w ? 1 : 0;",
        "if (b >= 0 && b < 16) $i += 99 / (($B ? b : 5) + 1);",
        "$h", "$h", "$j", "$j",
    };

    /** In each, # is the loop's counter. */
    static final String[] LOOPS = {
        "int # = 0; # < $A.length; #++", "int # = 0; # < a % 24; #++", "int # = 1; # < 19; #++",
        "int # = b & 3; # <= (a & 15); #++", "int # = ints.length - 1; # >= 0; #--", "int # = 18; # > (b & 7); #--",
        "int # = 1; # < 18; # += 2", "int # = 1; # < (a & 15); # += 3", "int # = 17; # > 0; # -= 4",
        "int # = 0; # < 3; #++", "int # = 1; # != 9; #++", "int # = 1; # < 20; # *= 2",
        "int # = a; # < a + 5; #++", "int # = b; # > b - 9 && # <= b; # -= 2",
        "int # = 1; # < bytes.length - 1; #++", "int # = 0; # < ($k & 15); #++", "int # = 2; --# >= 0;",
    };
    static final String[] COMPOUND_STATEMENTS = {
        "if ($B) {$S}", "if ($B) {$S} else {$S}", "if ($B) {$S} else {$S}", "$R", "$R", "$R", "$R", "$V", "$V",
        "try {$S} catch (RuntimeException e$u) {$S}", "try {$S} catch (IndexOutOfBoundsException e$u) { $i++; }",
        "try {$S} finally { $i ^= 5; }", "synchronized ($o) {$S}", "synchronized (new Object()) {$S}",
        "switch ($I & 7) { case 0: $S case 1: $S break; case 3: case 4: $S break; default: $S }",
        "switch ($I % 9) { case -2 -> {$S} case 0, 7 -> $i++; case 1 -> $l--; case 2 -> $i--; case 3 -> $d++; "
                + "case 4 -> {$S} case 1000 -> {$S} }",
    };

    /** Bodies that may be turned into vector code. In each, # is an index that follows the counter. */
    static final String[] KERNELS = {
        "$A[#] = $A[#] + $A[#];", "$A[#] = $A[#] * $i ^ $n;", "$A[#] = Math.max($A[#], a) >> 3;", "i0 += $A[#];",
        "i1 ^= $A[#] * $A[#];", "i2 = Math.min(i2, $A[#]);", "l0 += longs[#];", "longs[#] = longs[#] << 3 | c;",
        "floats[#] += f0 * floats[#];", "doubles[#] = doubles[#] / d - doubles[#];", "d0 += doubles[#];",
        "bytes[#] = (byte) (bytes[#] + a);", "bytes[#] ^= bytes[#];", "bytes[#] = (byte) (bytes[#] >> 1);",
        "shorts[#] = (short) (shorts[#] * chars[#]);", "chars[#] = (char) a;", "i0 += bytes[#] * shorts[#];",
        "$A[#] = bytes[#] & 255;", "i1 = i1 * 31 + chars[#];", "$A[#] = #;", "l1 += $A[#];", "$A[#] = -$A[#];",
        "floats[#] = $A[#];", "doubles[#] = Math.sqrt(Math.abs(doubles[#]));", "$A[#] = $A[#] << b;",
        "$A[i3++ & 15] = $A[#];", "i2 = $A[#];", "i0 -= $A[#];", "data.count += $A[#];", "$A[3] = $A[#];",
        "i1 += Integer.bitCount($A[#]);", "chars[#] = (char) (bytes[#] & 255);", "doubles[#] = floats[#];",
        "if ($A[#] $r a) i0 += $A[#];", "if (floats[#] $r f0) i1++;", "$A[#] = $A[#] $r 7 ? a : b;",
        "{ double x = doubles[#]; doubles[#] = !(x $r d) ? -x : x; }", "doubles[#] = $A[#] * 0.5;",
        "{ long x = longs[#]; l0 += x $r c ? x : 1; }", "if ($A[#] > $A[#]) $A[#] = b;", "if ($A[#] == a) break;",
        "d0 = Math.max(d0, doubles[#]);", "data.cell.l += data.cell.i++;", "ints[data.count++ & 15] = #;",
    };

    static final String PROLOGUE = """
        int i0 = a, i1 = b, i2 = 7, i3 = a ^ b;
        long l0 = c, l1 = 3;
        float f0 = a;
        double d0 = d, d1 = 1;
        int[] ints = data.ints, moreInts = data.moreInts, small = {1, a, b, 4};
        long[] longs = data.longs;
        byte[] bytes = data.bytes;
        short[] shorts = data.shorts;
        char[] chars = data.chars;
        float[] floats = data.floats;
        double[] doubles = data.doubles;
        Support.Cell o0 = new Support.Cell(a, c), o1 = new Support.Cell(b, 1), o2 = $c;
        Support.Shape s0 = new Support.Square(a), s1 = s0;
        Integer w0 = a, w1 = b * 20;
        Long boxed = c;
        Object any = null;
        """;
    static final String[] RESULTS = {
        "i0", "i1", "i2", "i3", "l0", "l1", "Float.floatToIntBits(f0)", "Double.doubleToLongBits(d0 + d1)", "o0.i",
        "o1.l + o1.b", "w0", "w1", "boxed", "small[2]", "s0.area(1)", "(data.isLate ? Support.digest(o0, 3) : 0)",
        "(data.isLate ? Support.digest(any, 2) : 0)", "(a == 5 ? Support.digest(o2, 2) : 0)",
    };

    final Random random;
    final List<String> counters = new ArrayList<>();
    int depth;
    int statementDepth;
    int names;
    int callable;
    int budget;

    Generator(long seed) {
        random = new Random(seed * 0x9e3779b97f4a7c15L);
    }

    String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    String expand(String template) {
        var text = new StringBuilder();
        for (int i = 0; i < template.length(); i++) {
            text.append(template.charAt(i) == '$' ? expand(template.charAt(++i)) : template.charAt(i));
        }
        return text.toString();
    }

    String expression(String[] leaves, String[] composites) {
        depth++;
        String text = expand(pick(random.nextInt(4) < depth ? leaves : composites));
        depth--;
        return text;
    }

    String expand(char letter) {
        return switch (letter) {
            case 'I' -> expression(INT_LEAVES, INTS);
            case 'L' -> expression(LONG_LEAVES, LONGS);
            case 'D' -> expression(DOUBLE_LEAVES, DOUBLES);
            case 'F' -> expression(FLOAT_LEAVES, FLOATS);
            case 'B' -> expression(CONDITION_LEAVES, CONDITIONS);
            case 'O' -> expression(CELL_LEAVES, CELLS);
            case 'X' -> expand(pick(INDEXES));
            case 'A' -> pick("ints", "moreInts");
            case 'S' -> statements(1 + random.nextInt(3));
            case 'R' -> loop();
            case 'V' -> kernel();
            case 'i' -> "i" + random.nextInt(4);
            case 'l', 'd', 's', 'w' -> "" + letter + random.nextInt(2);
            case 'o' -> "o" + random.nextInt(3);
            case 'c' -> pick("o0", "data.cell", "new Support.Cell(0, 0)");
            case 'k' -> counters.isEmpty() ? "(a & 15)" : counters.get(counters.size() - 1 - skew(counters.size()));
            case 'n' -> pick("0", "1", "2", "3", "5", "8", "16", "31", "32", "255", "-1", "-7", "2147483647");
            case 'p' -> pick("2", "3", "7", "8", "10", "-4", "-1", "-9", "1000003", "-2147483648");
            case 'r' -> pick("<", "<=", ">", ">=", "==", "!=");
            case 'u' -> "" + names++;
            case 'h' -> callable == 0 || counters.size() > 1 ? ""
                    : expand("$l += m" + random.nextInt(callable) + "(data, $I & 15 | 1, b, $L, $D);");
            case 'j' -> counters.isEmpty() ? "" : expand("if ($B) " + pick("break;", "continue;"));
            default -> throw new IllegalArgumentException("$" + letter);
        };
    }

    int skew(int bound) {
        return random.nextInt(3) == 0 ? random.nextInt(bound) : 0;
    }

    String statements(int count) {
        var text = new StringBuilder("\n");
        statementDepth++;
        for (int i = 0; i < count; i++) {
            boolean isCompound = budget-- > 0 && random.nextInt(1 + statementDepth) == 0;
            text.append(expand(pick(isCompound ? COMPOUND_STATEMENTS : SIMPLE_STATEMENTS))).append('\n');
        }
        statementDepth--;
        return text.toString();
    }

    String loop() {
        if (counters.size() == 2) return "";
        String counter = "k" + names++;
        String head = expand(pick(LOOPS)).replace("#", counter);
        counters.add(counter);
        String body = expand('S');
        counters.removeLast();
        return switch (random.nextInt(10)) {
            case 0 -> "{ int # = b & 7; do {%s} while (++# < (a & 15)); }".replace("#", counter).formatted(body);
            case 1 -> "for (long #w = 0; #w < (c & 15); #w++) { int # = (int) #w; %s}"
                    .replace("#", counter).formatted(body);
            case 2 -> "for (int #n = 0, # = 2; #n < (a & 7); #n++, # += 2) {%s}".replace("#", counter).formatted(body);
            default -> "for (" + head + ") {" + body + "}";
        };
    }

    String kernel() {
        if (counters.size() == 2) return "";
        String counter = "k" + names++;
        var body = new StringBuilder();
        for (char letter : expand(pick(KERNELS) + (random.nextBoolean() ? "" : pick(KERNELS))).toCharArray()) {
            body.append(letter != '#' ? letter : "(" + counter + pick("", "", "", "", " - 1", " + 1", " + (b & 1)") + ")");
        }
        String head = pick("1; # < ints.length - 1; #++", "1; # < ints.length - 1; #++",
                "a & 15 | 1; # <= ints.length - 2; #++", "ints.length - 2; # > 0; #--");
        return ("for (int # = " + head + ") { ").replace("#", counter) + body + " }";
    }

    String method(String head, int size) {
        budget = size * 3;
        var result = new StringBuilder("0L");
        String body = statements(size);
        for (String part : RESULTS) {
            if (random.nextInt(4) > 0) result.insert(0, '(').append(") * 31 + ").append(part);
        }
        return head + "(Support.Data data, int a, int b, long c, double d) {\n" + expand(PROLOGUE) + body
                + "return " + result + ";\n}\n";
    }

    String program(String name) {
        var text = new StringBuilder("public class " + name + " implements Support.Program {\n");
        text.append("static class Base { int apply(int x) { return x + 1; } }\n");
        text.append("static class Derived extends Base { int apply(int x) { return x * 3; } }\n");
        text.append("static Base base = new Base();\n");
        for (callable = 0; callable < HELPERS; callable++) {
            text.append(method("static long m" + callable, 1 + random.nextInt(3)));
        }
        return text + method("public long run", 2 + random.nextInt(7)) + "}\n";
    }
}
