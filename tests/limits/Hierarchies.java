import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassBuilder;
import java.lang.constant.ClassDesc;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Deep and wide hierarchies. A size is the depth or the width. */
public class Hierarchies {
    static final ClassDesc LEAF = ClassDesc.of("Leaf");

    static ClassDesc parent(int level) {
        return level == 0 ? CD_Object : Maker.named("C", level - 1);
    }

    static ClassBuilder addStep(ClassBuilder builder, String name, int step) {
        return builder.withMethodBody(name, Maker.INT_TO_INT, ACC_PUBLIC, code -> code.iload(1).loadConstant(step).iadd().ireturn());
    }

    /** Supertypes first, so that the library's loaders do not recurse. */
    static void load(Maker maker, String prefix, int count) throws Exception {
        for (int i = 0; i < count; i++) {
            maker.loadClass(prefix + i);
        }
    }

    static void callOnLeaf(Maker maker, ClassDesc leaf, ClassDesc root, int step) throws Exception {
        boolean isInterface = maker.loadClass(root.displayName()).isInterface();
        IntUnaryOperator subject = maker.operator(_ -> {}, code -> code.new_(leaf).dup().invokespecial(leaf, INIT_NAME, MTD_void)
                .checkcast(root).iload(1).invoke(isInterface ? java.lang.classfile.Opcode.INVOKEINTERFACE : java.lang.classfile.Opcode.INVOKEVIRTUAL,
                        root, "step", Maker.INT_TO_INT, isInterface).ireturn());
        for (int i = 0; i < Methods.ROUNDS; i++) {
            Limits.check(i + step, subject.applyAsInt(i));
        }
        Class<?> arrays = maker.loadClass(leaf.displayName()).arrayType().arrayType();
        Limits.check(true, maker.loadClass(root.displayName()).arrayType().arrayType().isAssignableFrom(arrays));
        System.gc();
    }

    static Maker chain(int depth) {
        Maker maker = new Maker();
        IntStream.range(0, depth).forEach(i -> maker.addClass(Maker.named("C", i), parent(i),
                builder -> addStep(addStep(builder, "step", i), "own" + i, 0).withField("f", CD_Object, 0).withField("g", CD_int, 0)));
        return maker;
    }

    static void classes(int depth) throws Exception {
        Maker maker = chain(depth);
        load(maker, "C", depth);
        callOnLeaf(maker, parent(depth), parent(1), depth - 1);
    }

    /** The leaf is asked for first. */
    static void classesOnDemand(int depth) throws Exception {
        callOnLeaf(chain(depth), parent(depth), parent(1), depth - 1);
    }

    static void interfaces(int depth) throws Exception {
        Maker maker = new Maker();
        IntStream.range(0, depth).forEach(i -> maker.addInterface(Maker.named("I", i),
                builder -> addStep(builder, "step", i).withInterfaceSymbols(i == 0 ? List.of() : List.of(Maker.named("I", i - 1)))));
        maker.addClass(LEAF, CD_Object, builder -> builder.withInterfaceSymbols(Maker.named("I", depth - 1)));
        load(maker, "I", depth);
        callOnLeaf(maker, LEAF, Maker.named("I", 0), depth - 1);
    }

    /** Each class adds an interface. */
    static void both(int depth) throws Exception {
        Maker maker = new Maker();
        IntStream.range(0, depth).forEach(i -> maker.addInterface(Maker.named("I", i), builder -> addStep(builder, i == 0 ? "step" : "own" + i, 1))
                .addClass(Maker.named("C", i), parent(i), builder -> builder.withInterfaceSymbols(Maker.named("I", i))));
        load(maker, "C", depth);
        callOnLeaf(maker, parent(depth), Maker.named("I", 0), 1);
    }

    static void wide(int width) throws Exception {
        Maker maker = new Maker();
        IntStream.range(0, width).forEach(i -> maker.addInterface(Maker.named("I", i), builder -> addStep(builder, i == 0 ? "step" : "own" + i, 1)));
        maker.addClass(LEAF, CD_Object, builder -> builder.withInterfaceSymbols(IntStream.range(0, width).mapToObj(i -> Maker.named("I", i)).toList()));
        callOnLeaf(maker, LEAF, Maker.named("I", 0), 1);
    }

    /** Each interface extends the two before it, so the paths to the root are past counting. */
    static void diamonds(int depth) throws Exception {
        Maker maker = new Maker();
        IntStream.range(0, depth).forEach(i -> maker.addInterface(Maker.named("I", i), builder -> (i == 0 ? addStep(builder, "step", 1) : builder)
                .withInterfaceSymbols(IntStream.range(Math.max(0, i - 2), i).mapToObj(j -> Maker.named("I", j)).toList())));
        maker.addClass(parent(1), CD_Object, builder -> builder.withField("inherited", CD_int, ACC_PUBLIC | ACC_STATIC));
        maker.addClass(LEAF, parent(1), builder -> builder.withInterfaceSymbols(Maker.named("I", depth - 1))
                .withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, code -> code.iconst_1().putstatic(LEAF, "inherited", CD_int).return_()));
        load(maker, "I", depth);
        callOnLeaf(maker, LEAF, Maker.named("I", 0), 1);
    }
}
