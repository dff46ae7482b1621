import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.CodeAttribute;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Changes a few bytes of one class file, mostly in the ways that leave it nearly valid. */
public class Mutator {
    static final List<Integer> VERSIONS = List.of(45, 48, 49, 49, 50, 51, 52, 55, 61);
    static final List<Opcode> OPCODES = Arrays.stream(Opcode.values()).filter(opcode -> !opcode.isWide()).toList();

    /** Offsets are in the file. */
    record Place(int offset, int size) {}

    record Body(int start, int end, int attributeEnd, List<Place> instructions) {}

    final byte[] original;
    final int constantCount;
    final List<Body> bodies = new ArrayList<>();

    Mutator(byte[] original) {
        this.original = original;
        ClassModel model = ClassFile.of().parse(original);
        constantCount = model.constantPool().size();
        model.methods().forEach(method -> method.code().ifPresent(code -> addBody((CodeAttribute) code)));
    }

    private void addBody(CodeAttribute code) {
        byte[] sought = ByteBuffer.allocate(4 + code.codeLength()).putInt(code.codeLength()).put(code.codeArray()).array();
        int start = latin(original).indexOf(latin(sought), bodies.isEmpty() ? 0 : bodies.getLast().end()) + 4;
        List<Place> instructions = new ArrayList<>();
        int offset = start;
        for (CodeElement each : code) {
            if (each instanceof Instruction instruction) {
                instructions.add(new Place(offset, instruction.sizeInBytes()));
                offset += instruction.sizeInBytes();
            }
        }
        bodies.add(new Body(start, offset, start - 8 + ByteBuffer.wrap(original).getInt(start - 12), instructions));
    }

    private static String latin(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }

    static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    byte[] mutate(Random random) {
        byte[] bytes = original.clone();
        do {
            change(random, bytes);
        } while (random.nextInt(5) == 0 || Arrays.equals(bytes, original));
        return bytes;
    }

    private void change(Random random, byte[] bytes) {
        Body body = pick(random, bodies);
        for (int i = 0; i < 2; i++) {
            Body rival = pick(random, bodies);
            body = rival.instructions().size() > body.instructions().size() ? rival : body;
        }
        Place place = pick(random, body.instructions());
        Place other = pick(random, body.instructions());
        switch (random.nextInt(16)) {
            case 0 -> bytes[7] = pick(random, VERSIONS).byteValue();
            case 1, 2, 3 -> disturb(random, bytes, random.nextInt(bytes.length));
            case 4 -> disturb(random, bytes, body.start() - pick(random, List.of(5, 6, 7, 8, 21, 22)));
            case 5, 6 -> disturb(random, bytes, random.nextInt(body.end(), body.attributeEnd()));
            case 7 -> disturb(random, bytes, random.nextInt(body.end(), Math.min(body.end() + 34, body.attributeEnd())));
            case 8, 9 -> disturb(random, bytes, place.offset() + random.nextInt(place.size()));
            case 10 -> aim(random, bytes, place, other);
            case 11 -> System.arraycopy(original, other.offset(), bytes, place.offset(), Math.min(place.size(), other.size()));
            case 12 -> exchange(bytes, place, body.instructions().get((body.instructions().indexOf(place) + 1) % body.instructions().size()));
            case 13 -> Arrays.fill(bytes, place.offset(), Math.min(place.offset() + place.size() + random.nextInt(3), body.end()), (byte) 0);
            default -> bytes[place.offset()] =
                    (byte) pick(random, OPCODES.stream().filter(each -> each.sizeIfFixed() == place.size() || place.size() > 5).toList()).bytecode();
        }
    }

    private void disturb(Random random, byte[] bytes, int offset) {
        bytes[offset] = (byte) switch (random.nextInt(4)) {
            case 0 -> bytes[offset] ^ 1 << random.nextInt(8);
            case 1 -> bytes[offset] + random.nextInt(-3, 4);
            case 2 -> random.nextInt(9);
            default -> random.nextInt(constantCount);
        };
    }

    /** Puts a branch to the other instruction in this one's place. */
    private static void aim(Random random, byte[] bytes, Place place, Place other) {
        if (place.size() == 3) {
            int opcode = random.nextBoolean() ? bytes[place.offset()] : random.nextInt(Opcode.IFEQ.bytecode(), Opcode.RET.bytecode());
            ByteBuffer.wrap(bytes).position(place.offset()).put((byte) opcode).putShort((short) (other.offset() - place.offset()));
        }
    }

    private void exchange(byte[] bytes, Place first, Place second) {
        if (second.offset() > first.offset()) {
            System.arraycopy(original, second.offset(), bytes, first.offset(), second.size());
            System.arraycopy(original, first.offset(), bytes, first.offset() + second.size(), first.size());
        }
    }
}
