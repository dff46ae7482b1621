import static java.lang.classfile.Opcode.*;
import static java.lang.classfile.TypeKind.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Seeded methods that javac would never write: irreducible loops, operands that stay across jumps, every
 * shuffle of the stack, hundreds of locals, overlapping handlers, and ints too wide for where they go.
 * Each mode must print what the interpreter does. Arguments: the first seed, how many, and rounds of each.
 */
public class TangledBytecode {
    static final TypeKind[] KINDS = {INT, INT, INT, LONG, FLOAT, DOUBLE, REFERENCE, REFERENCE};
    static final TypeKind[] STORED = {BOOLEAN, BYTE, CHAR, SHORT, INT, LONG, FLOAT, DOUBLE, REFERENCE};
    static final long[] NUMBERS = {0, 1, -1, 2, 3, 7, 31, 64, 128, 65535, 1L << 31, (1L << 31) - 1, 1L << 63};
    static final ClassDesc SELF = ClassDesc.of("Tangled");
    static final ClassDesc HELP = ClassDesc.of("TangledBytecode");

    record Local(int slot, TypeKind kind) {}

    record Block(Label label, List<TypeKind> shape) {}

    record Helper(String name, MethodTypeDesc type) {}

    static int digest(Object value) {
        return value == null ? 0 : value instanceof String text ? text.hashCode() : value instanceof Object[] ? 1 : 2;
    }

    static ClassDesc typeOf(TypeKind kind) {
        return kind.upperBound();
    }

    /** Writes one method, keeping track of the kinds on its operand stack. */
    static class Writer {
        final Random random;
        final CodeBuilder code;
        final List<Helper> helpers;
        final List<Local> locals = new ArrayList<>();
        List<TypeKind> stack = new ArrayList<>();
        int self = -1;
        int spare;

        Writer(Random random, CodeBuilder code, List<Helper> helpers, MethodTypeDesc type) {
            this.random = random;
            this.code = code;
            this.helpers = helpers;
            type.parameterList().forEach(parameter -> addLocal(TypeKind.from(parameter).asLoadable()));
        }

        @SafeVarargs
        final <T> T any(T... choices) {
            return choices[random.nextInt(choices.length)];
        }

        <T> T any(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }

        boolean oneIn(int count) {
            return random.nextInt(count) == 0;
        }

        Local addLocal(TypeKind kind) {
            locals.add(new Local(spare, kind));
            spare += kind.slotSize();
            return locals.getLast();
        }

        Local localOf(TypeKind kind) {
            List<Local> fitting = locals.stream().filter(local -> local.kind == kind).toList();
            return fitting.isEmpty() ? null : any(fitting);
        }

        void push(TypeKind kind) {
            Local local = oneIn(4) ? null : localOf(kind);
            long number = NUMBERS[random.nextInt(NUMBERS.length)];
            if (local != null) {
                code.loadLocal(kind, local.slot);
            } else if (kind == REFERENCE && oneIn(3)) {
                code.new_(SELF).dup().invokespecial(SELF, INIT_NAME, MTD_void).checkcast(CD_Object);
            } else {
                switch (kind) {
                    case INT -> code.loadConstant((int) number);
                    case LONG -> code.loadConstant(number);
                    case FLOAT -> code.loadConstant(number / 2f);
                    case DOUBLE -> code.loadConstant(number / 2.0);
                    default -> code.loadConstant(oneIn(4) ? null : "text" + number);
                }
            }
            stack.add(kind);
        }

        /** Makes the top operand one of this kind. */
        void convert(TypeKind kind) {
            if (stack.isEmpty() || (kind == REFERENCE && stack.getLast() != REFERENCE)) {
                push(kind);
                return;
            }
            TypeKind from = stack.removeLast();
            if (from == REFERENCE && kind != REFERENCE) {
                code.invokestatic(HELP, "digest", MethodTypeDesc.of(CD_int, CD_Object));
                from = INT;
            }
            if (from != kind) {
                code.conversion(from, kind);
            }
            stack.add(kind);
        }

        void replace(int count, TypeKind result) {
            stack.subList(stack.size() - count, stack.size()).clear();
            if (result != VOID) {
                stack.add(result.asLoadable());
            }
        }

        void operands(TypeKind first, TypeKind second) {
            if (stack.size() < 2 || stack.get(stack.size() - 2) != first) {
                convert(first);
                push(second);
            } else if (second != REFERENCE || stack.getLast() == REFERENCE) {
                convert(second);
            } else {
                push(first);
                push(second);
            }
        }

        void arithmetic() {
            TypeKind kind = any(INT, INT, LONG, FLOAT, DOUBLE);
            boolean isWhole = kind == INT || kind == LONG;
            String name = isWhole ? any("ADD", "SUB", "MUL", "AND", "OR", "XOR", "SHL", "SHR", "USHR", "DIV", "REM", "ADD")
                    : any("ADD", "SUB", "MUL", "DIV", "REM", "CMPL", "CMPG");
            name = kind == LONG && oneIn(8) ? "CMP" : name;
            operands(kind, name.contains("SH") ? INT : kind);
            code.with(OperatorInstruction.of(Opcode.valueOf(kind.name().charAt(0) + name)));
            replace(2, name.contains("CMP") ? INT : kind);
        }

        /** How many operands, below the topmost `skipped`, fill exactly that many slots; or -1. */
        int operandsIn(int skipped, int slots) {
            int count = 0;
            for (; slots > 0 && skipped + count < stack.size(); count++) {
                slots -= stack.get(stack.size() - 1 - skipped - count).slotSize();
            }
            return slots == 0 ? count : -1;
        }

        void shuffle() {
            int form = random.nextInt(6);
            int copied = operandsIn(0, 1 + form / 3);
            int passed = copied < 0 ? -1 : operandsIn(copied, form % 3);
            if (passed < 0) {
                return;
            }
            if (form == 1 && oneIn(2)) {
                code.swap();
                Collections.swap(stack, stack.size() - 1, stack.size() - 2);
                return;
            }
            code.with(StackInstruction.of(List.of(DUP, DUP_X1, DUP_X2, DUP2, DUP2_X1, DUP2_X2).get(form)));
            stack.addAll(stack.size() - copied - passed, List.copyOf(stack.subList(stack.size() - copied, stack.size())));
        }

        void store() {
            Local local = localOf(stack.getLast());
            code.storeLocal(stack.removeLast(), local == null ? spare : local.slot);
        }

        /** Through a slot that has a different kind each time. */
        void passThroughSpare() {
            TypeKind kind = stack.removeLast();
            code.storeLocal(kind, spare + 2);
            arithmetic();
            code.loadLocal(kind, spare + 2);
            stack.add(kind);
        }

        void pushSelf() {
            if (self < 0 || oneIn(12)) {
                convert(REFERENCE);
                code.checkcast(SELF);
            } else {
                code.aload(self);
                stack.add(REFERENCE);
            }
        }

        void field() {
            TypeKind kind = any(STORED);
            boolean isStatic = oneIn(2) || (self < 0 && !oneIn(8));
            boolean isStore = oneIn(2);
            if (!isStatic) {
                pushSelf();
            }
            if (isStore) {
                push(kind.asLoadable());
            }
            Opcode opcode = isStatic ? (isStore ? PUTSTATIC : GETSTATIC) : isStore ? PUTFIELD : GETFIELD;
            code.fieldAccess(opcode, SELF, (isStatic ? "static" : "own") + kind, typeOf(kind));
            replace((isStatic ? 0 : 1) + (isStore ? 1 : 0), isStore ? VOID : kind);
        }

        void element() {
            TypeKind kind = any(STORED);
            code.getstatic(SELF, "array" + kind, typeOf(kind).arrayType());
            stack.add(REFERENCE);
            push(INT);
            code.loadConstant(oneIn(10) ? 15 : 7).iand();
            if (oneIn(2)) {
                code.arrayLoad(kind);
                replace(2, kind);
            } else {
                push(kind.asLoadable());
                code.arrayStore(kind);
                replace(3, VOID);
            }
        }

        void call() {
            Helper helper = any(helpers);
            helper.type.parameterList().forEach(parameter -> push(TypeKind.from(parameter).asLoadable()));
            code.invokestatic(SELF, helper.name, helper.type);
            replace(helper.type.parameterCount(), TypeKind.from(helper.type.returnType()));
        }

        /** Two paths that leave different values on top. */
        void choice() {
            TypeKind kind = any(KINDS);
            Label other = code.newLabel();
            Label done = code.newLabel();
            branch(other);
            push(kind);
            code.goto_(done).labelBinding(other);
            stack.removeLast();
            push(kind);
            code.labelBinding(done);
        }

        void branch(Label target) {
            TypeKind kind = any(INT, INT, INT, REFERENCE);
            int count = 1 + random.nextInt(2);
            for (int i = 0; i < count; i++) {
                push(kind);
            }
            String relation = kind == INT ? any("EQ", "NE", "LT", "GE", "GT", "LE") : any("EQ", "NE");
            String name = count == 2 ? (kind == INT ? "IF_ICMP" : "IF_ACMP") + relation
                    : kind == INT ? "IF" + relation : any("IFNULL", "IFNONNULL");
            code.branch(Opcode.valueOf(name), target);
            replace(count, VOID);
        }

        void instruction() {
            switch (stack.size() > 14 ? 0 : stack.isEmpty() ? 2 : random.nextInt(20)) {
                case 0, 1 -> store();
                case 2, 3, 4 -> push(any(KINDS));
                case 5, 6 -> shuffle();
                case 7 -> convert(any(KINDS));
                case 8 -> passThroughSpare();
                case 9, 10 -> field();
                case 11 -> element();
                case 12 -> choice();
                case 13 -> {
                    convert(INT);
                    code.conversion(INT, any(BYTE, CHAR, SHORT));
                }
                case 14 -> {
                    convert(REFERENCE);
                    code.instanceOf(any(SELF, CD_String, ClassDesc.of("java.lang.Comparable")));
                    replace(1, INT);
                }
                case 15 -> {
                    Local local = localOf(INT);
                    if (local != null) {
                        code.iinc(local.slot, any(1, -1, 1000));
                    }
                }
                case 16, 17 -> {
                    if (!helpers.isEmpty()) {
                        call();
                    }
                }
                default -> arithmetic();
            }
        }

        void reshape(List<TypeKind> shape) {
            while (stack.size() > shape.size() || !stack.equals(shape.subList(0, stack.size()))) {
                store();
            }
            shape.subList(stack.size(), shape.size()).forEach(this::push);
        }

        void helper(TypeKind result) {
            for (int i = random.nextInt(6); i > 0; i--) {
                instruction();
            }
            if (result != VOID) {
                convert(result.asLoadable());
            }
            code.return_(result.asLoadable());
        }

        void returnDigest() {
            int sum = spare + 4;
            code.lconst_0().lstore(sum);
            for (Local local : locals) {
                if (!oneIn(3)) {
                    code.loadLocal(local.kind, local.slot);
                    stack.add(local.kind);
                }
            }
            while (!stack.isEmpty()) {
                convert(LONG);
                code.lload(sum).loadConstant(31L).lmul().ladd().lstore(sum);
                stack.removeLast();
            }
            code.lload(sum).lreturn();
        }

        void leave(List<Block> blocks) {
            Block target = any(blocks);
            List<Block> alike = blocks.stream().filter(block -> block.shape.equals(target.shape)).toList();
            reshape(target.shape);
            if (oneIn(5)) {
                push(INT);
                int step = any(1, 1000);
                List<SwitchCase> cases = new ArrayList<>();
                for (int i = -1; i < 4; i++) {
                    cases.add(SwitchCase.of(i * step, any(alike).label));
                }
                code.iconst_5().irem().loadConstant(step).imul();
                if (step == 1) {
                    code.tableswitch(target.label, cases);
                } else {
                    code.lookupswitch(target.label, cases);
                }
                return;
            }
            for (int i = random.nextInt(3); i > 0; i--) {
                branch(any(alike).label);
            }
            code.goto_(target.label);
        }

        void handler(List<Block> blocks, Label start, Label end, ClassDesc caught) {
            code.exceptionCatch(start, end, code.newBoundLabel(), caught);
            stack = new ArrayList<>(List.of(REFERENCE));
            if (oneIn(2)) {
                code.pop();
                stack.clear();
            }
            leave(blocks);
        }

        void declareLocals() {
            self = spare + 1;
            code.loadConstant(5 + random.nextInt(60)).istore(spare);
            code.new_(SELF).dup().invokespecial(SELF, INIT_NAME, MTD_void).astore(self);
            spare += 2;
            for (int i = 2 + random.nextInt(18); i > 0; i--) {
                TypeKind kind = any(KINDS);
                push(kind);
                spare += oneIn(25) ? any(50, 260) : 0;
                code.storeLocal(stack.removeLast(), addLocal(kind).slot);
            }
        }

        /** Each block burns fuel, so the method ends however they are joined. */
        void tangle() {
            int fuel = spare;
            declareLocals();
            List<List<TypeKind>> shapes = List.of(List.of(), List.of(), List.of(any(KINDS)), List.of(any(KINDS), any(KINDS)));
            List<Block> blocks = new ArrayList<>();
            for (int i = 1 + random.nextInt(8); i > 0; i--) {
                blocks.add(new Block(code.newLabel(), any(shapes)));
            }
            leave(blocks);
            for (Block block : blocks) {
                Label body = code.newLabel();
                stack = new ArrayList<>(block.shape);
                code.labelBinding(block.label).iinc(fuel, -1).iload(fuel).ifgt(body);
                returnDigest();
                code.labelBinding(body);
                stack = new ArrayList<>(block.shape);
                for (int i = random.nextInt(16); i > 0; i--) {
                    instruction();
                }
                leave(blocks);
            }
            Label end = code.newBoundLabel();
            for (int i = random.nextInt(3); i > 0; i--) {
                handler(blocks, any(blocks).label, end,
                        ClassDesc.of("java.lang", any("ArithmeticException", "NullPointerException", "RuntimeException")));
            }
            if (!oneIn(5)) {
                handler(blocks, blocks.getFirst().label, end, CD_Throwable);
            }
        }
    }

    static void allocateArrays(CodeBuilder code) {
        for (TypeKind kind : STORED) {
            code.loadConstant(9);
            if (kind == REFERENCE) {
                code.anewarray(CD_Object);
            } else {
                code.newarray(kind);
            }
            code.putstatic(SELF, "array" + kind, typeOf(kind).arrayType());
        }
        code.return_();
    }

    static byte[] generate(Random random, MethodTypeDesc type) {
        return ClassFile.of().build(SELF, builder -> {
            for (TypeKind kind : STORED) {
                builder.withField("own" + kind, typeOf(kind), 0).withField("static" + kind, typeOf(kind), ClassFile.ACC_STATIC)
                        .withField("array" + kind, typeOf(kind).arrayType(), ClassFile.ACC_STATIC);
            }
            builder.withMethodBody(CLASS_INIT_NAME, MTD_void, ClassFile.ACC_STATIC, TangledBytecode::allocateArrays);
            builder.withMethodBody(INIT_NAME, MTD_void, 0, code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
            List<Helper> helpers = new ArrayList<>();
            for (int i = 0; i < 5; i++) {
                TypeKind result = random.nextInt(8) == 0 ? VOID : STORED[random.nextInt(STORED.length)];
                List<ClassDesc> parameters = random.ints(random.nextInt(i == 4 ? 14 : 4), 0, KINDS.length)
                        .mapToObj(index -> typeOf(KINDS[index])).toList();
                Helper helper = new Helper("helper" + i, MethodTypeDesc.of(typeOf(result), parameters));
                int access = ClassFile.ACC_STATIC | (random.nextInt(8) == 0 ? ClassFile.ACC_SYNCHRONIZED : 0);
                builder.withMethodBody(helper.name, helper.type, access, code -> new Writer(random, code, helpers, helper.type).helper(result));
                helpers.add(helper);
            }
            builder.withMethodBody("run", type, ClassFile.ACC_STATIC, code -> new Writer(random, code, helpers, type).tangle());
        });
    }

    static long run(int seed, int rounds) throws Throwable {
        MethodType type = MethodType.methodType(long.class, int.class, long.class, double.class, Object.class);
        Random random = new Random(seed * 0x9e3779b97f4a7c15L);
        MethodHandles.Lookup lookup = MethodHandles.lookup().defineHiddenClass(generate(random, type.describeConstable().get()), true);
        MethodHandle run = lookup.findStatic(lookup.lookupClass(), "run", type);
        long sum = 0;
        for (int round = 0; round < rounds; round++) {
            // At first the arguments repeat, so that there is something to speculate on.
            int spread = round < rounds * 2 / 3 ? 2 : NUMBERS.length;
            try {
                sum = sum * 31 + (long) run.invokeExact((int) NUMBERS[random.nextInt(spread)], NUMBERS[random.nextInt(spread)],
                        round / 4.0, (Object) (random.nextInt(spread) > 8 ? null : "argument"));
            } catch (RuntimeException failure) {
                sum = sum * 31 + failure.getClass().getName().hashCode();
            }
        }
        return sum;
    }

    public static void main(String[] arguments) throws Throwable {
        int first = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 0;
        int count = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 60;
        int rounds = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 200;
        for (int seed = first; seed < first + count; seed++) {
            System.out.println(seed + " " + run(seed, rounds));
        }
    }
}
