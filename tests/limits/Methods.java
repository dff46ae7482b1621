import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Methods of every shape. A size is about the bytes of code. */
public class Methods {
    static final ClassDesc SELF = ClassDesc.of("Methods");
    static final int ROUNDS = Integer.getInteger("rounds", 300);

    static int callsUntilCollection;

    public static int next(int value) {
        return value + 1;
    }

    public static int mayThrow(int value) {
        if (value % 1024 == 0) {
            throw new IllegalStateException();
        }
        return value + 1;
    }

    /** The caller's frame is met at many places. */
    public static void mayCollect() {
        if (callsUntilCollection-- == 0) {
            System.gc();
            callsUntilCollection = 37 * ROUNDS;
        }
    }

    static void run(Maker maker, IntUnaryOperator model, Consumer<CodeBuilder> body) throws Exception {
        IntUnaryOperator subject = maker.operator(_ -> {}, body.andThen(code -> code.iload(1).ireturn()));
        callsUntilCollection = 0;
        for (int i = 0; i < ROUNDS; i++) {
            Limits.check(model.applyAsInt(i), subject.applyAsInt(i));
        }
    }

    static void repeat(int count, IntUnaryOperator step, Consumer<CodeBuilder> piece) throws Exception {
        run(new Maker(), value -> {
            for (int i = 0; i < count; i++) {
                value = step.applyAsInt(value);
            }
            return value;
        }, code -> IntStream.range(0, count).forEach(_ -> piece.accept(code)));
    }

    static void arithmetic(int size) throws Exception {
        repeat(size / 8, value -> value * 5 ^ value >> 3, code -> code.iload(1).iconst_5().imul().iload(1).iconst_3().ishr().ixor().istore(1));
    }

    static void branches(int size) throws Exception {
        repeat(size / 12, value -> ((value & 2) == 0 ? value : value + 4) + 1,
                code -> code.iload(1).iconst_2().iand().ifThen(then -> then.iinc(1, 4)).iinc(1, 1));
    }

    static void calls(int size) throws Exception {
        repeat(size / 5, Methods::next, code -> code.iload(1).invokestatic(SELF, "next", Maker.INT_TO_INT).istore(1));
    }

    static void allocations(int size) throws Exception {
        repeat(size / 13, value -> value + 1, code -> code.iconst_1().newarray(TypeKind.INT).dup().iconst_0().iload(1).iastore()
                .iconst_0().iaload().iconst_1().iadd().istore(1));
    }

    static void handlers(int size) throws Exception {
        repeat(size / 15, value -> value + (value % 1024 == 0 ? 2 : 1), code -> code.trying(
                body -> body.iload(1).invokestatic(SELF, "mayThrow", Maker.INT_TO_INT).istore(1),
                catches -> catches.catchingAll(handler -> handler.pop().iinc(1, 2))));
    }

    static void loops(int size) throws Exception {
        repeat(size / 13, value -> value + 3, code -> {
            Label top = code.iconst_3().istore(2).newBoundLabel();
            code.iinc(1, 1).iinc(2, -1).iload(2).ifgt(top);
        });
    }

    static void nestedLoops(int size) throws Exception {
        int depth = size / 16;
        run(new Maker(), value -> value + depth, code -> {
            List<Label> tops = new ArrayList<>();
            for (int i = 0; i < depth; i++) {
                tops.add(code.newBoundLabel());
                code.iinc(1, 1);
            }
            tops.reversed().forEach(top -> code.iload(1).iflt(top));
        });
    }

    static void backwardJumps(int size) throws Exception {
        int count = size / 8;
        run(new Maker(), value -> value + count, code -> {
            Label start = code.newLabel();
            Label next = code.aload(0).astore(2).goto_(start).newBoundLabel();
            code.aload(2).pop().iload(1).ireturn();
            for (int i = 0; i < count; i++) {
                Label here = code.newBoundLabel();
                code.iinc(1, 1).goto_(next);
                next = here;
            }
            code.labelBinding(start).invokestatic(SELF, "mayCollect", MTD_void).goto_(next);
        });
    }

    static void cases(int size) throws Exception {
        int count = size / 16;
        run(new Maker(), value -> value * 7 % count, code -> {
            List<SwitchCase> cases = IntStream.range(0, count).mapToObj(i -> SwitchCase.of(i * 3, code.newLabel())).toList();
            Label otherwise = code.newLabel();
            code.iload(1).bipush(7).imul().sipush(count).irem().iconst_3().imul().lookupswitch(otherwise, cases);
            cases.forEach(each -> code.labelBinding(each.target()).sipush(each.caseValue() / 3).ireturn());
            code.labelBinding(otherwise);
        });
    }

    static void operands(int size) throws Exception {
        int count = size / 2;
        run(new Maker(), value -> value * count, code -> {
            IntStream.range(0, count).forEach(_ -> code.iload(1));
            code.invokestatic(SELF, "mayCollect", MTD_void);
            IntStream.range(1, count).forEach(_ -> code.iadd());
            code.istore(1);
        });
    }

    /** Every local is a reference, and live across half of the calls. */
    static void locals(int size) throws Exception {
        int count = size / 24;
        run(new Maker(), value -> value + count * 2, code -> {
            for (int i = 0; i < count; i++) {
                code.iconst_2().newarray(TypeKind.INT).astore(2 + i).invokestatic(SELF, "mayCollect", MTD_void);
            }
            for (int i = 0; i < count; i++) {
                code.aload(2 + i).arraylength().iload(1).iadd().istore(1);
            }
        });
    }

    /** As a generated parser has them: locals, branches and handlers all grow together. */
    static void everything(int size) throws Exception {
        int count = size / 48;
        run(new Maker(), value -> value + count * 2, code -> {
            for (int i = 0; i < count; i++) {
                code.iconst_2().newarray(TypeKind.INT).astore(2 + i);
            }
            for (int i = 0; i < count; i++) {
                int local = 2 + i;
                code.trying(body -> body.invokestatic(SELF, "mayCollect", MTD_void).aload(local).arraylength().iload(1).iadd().istore(1),
                        catches -> catches.catchingAll(handler -> handler.pop().iinc(1, -1)));
            }
        });
    }

    static void nestedLocks(int size) throws Exception {
        int depth = size / 4;
        run(new Maker(), value -> value + 1, code -> {
            IntStream.range(0, depth).forEach(_ -> code.aload(0).monitorenter());
            code.iinc(1, 1);
            IntStream.range(0, depth).forEach(_ -> code.aload(0).monitorexit());
        });
    }

    /** The frame has 65,535 locals, whatever the size. */
    static void lastLocal(int size) throws Exception {
        repeat(size / 16, value -> value + 1, code -> code.aload(0).astore(65534).invokestatic(SELF, "mayCollect", MTD_void).iinc(1, 1)
                .aload(65534).pop());
    }
}
