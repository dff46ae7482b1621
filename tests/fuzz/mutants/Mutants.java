import static java.lang.constant.ConstantDescs.*;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.attribute.InnerClassesAttribute;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;

/**
 * Compares two VMs on damaged classes. A mutant that runs may be mutated in turn, so the code gets ever stranger.
 *
 * <pre>
 * make FILE SEED COUNT   on the reference: writes mutants of the specimens, and what came of each
 * check FILE             on the other: prints each difference, and saves that mutant as NUMBER.class
 * specimens FOLDER       writes the specimens themselves
 * </pre>
 */
public class Mutants {
    /** What was not tried, or varies from run to run, is null. */
    record Mutant(String name, byte[] bytes, String verdict, String reason, List<String> reflection, String result) implements Serializable {}

    record Batch(TreeMap<String, byte[]> specimens, List<Mutant> mutants) implements Serializable {}

    static final int GENERATION = 300;

    public static void main(String[] arguments) throws Exception {
        Path path = Path.of(arguments[1]);
        switch (arguments[0]) {
            case "make" -> {
                try (var output = new ObjectOutputStream(new BufferedOutputStream(Files.newOutputStream(path)))) {
                    output.writeObject(make(new Random(Long.parseLong(arguments[2])), Integer.parseInt(arguments[3])));
                }
            }
            case "check" -> {
                try (var input = new ObjectInputStream(new BufferedInputStream(Files.newInputStream(path)))) {
                    System.exit(check((Batch) input.readObject()) ? 0 : 1);
                }
            }
            default -> {
                for (var each : specimens().entrySet()) {
                    Files.write(path.resolve(each.getKey() + ".class"), each.getValue());
                }
            }
        }
    }

    static TreeMap<String, byte[]> specimens() throws IOException {
        TreeMap<String, byte[]> specimens = new TreeMap<>(Map.of("Subroutines", subroutines()));
        for (Class<?> each : Specimen.class.getNestMembers()) {
            try (var input = each.getResourceAsStream(each.getName() + ".class")) {
                specimens.put(each.getName(), Fuel.instrument(input.readAllBytes()));
            }
        }
        return specimens;
    }

    /** As old compilers wrote a loop around two nested `finally` blocks. */
    static byte[] subroutines() {
        return ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(ClassDesc.of("Subroutines"), builder -> builder
                .withVersion(49, 0).withInterfaceSymbols(ClassDesc.of(IntUnaryOperator.class.getName()))
                .withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                        code -> Fuel.addBurn(code).aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                .withMethodBody("applyAsInt", MethodTypeDesc.of(CD_int, CD_int), ClassFile.ACC_PUBLIC, Mutants::addSubroutines));
    }

    static void addSubroutines(CodeBuilder code) {
        Label outer = code.newLabel();
        Label inner = code.newLabel();
        Label skip = code.newLabel();
        Label top = Fuel.addBurn(code).iconst_3().istore(2).ldc("kept").astore(6).newBoundLabel();
        Label end = Fuel.addBurn(code).sipush(100).iload(1).idiv().istore(3).newBoundLabel();
        code.with(JsrInstruction.of(outer)).iinc(2, -1).iload(2).ifgt(top).iload(3).iload(1).iadd().ireturn();
        code.exceptionCatchAll(top, end, code.newBoundLabel());
        code.astore(3).with(JsrInstruction.of(outer)).aload(3).athrow();
        code.labelBinding(outer).astore(4).iload(1).iconst_1().iand().ifeq(skip).with(JsrInstruction.of(inner));
        code.labelBinding(skip).with(JsrInstruction.of(inner)).with(RetInstruction.of(4));
        code.labelBinding(inner).astore(5).aload(6).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int));
        code.iload(1).iadd().istore(1).with(RetInstruction.of(5));
    }

    static Batch make(Random random, int count) throws IOException {
        Batch batch = new Batch(specimens(), new ArrayList<>());
        List<String> names = List.copyOf(batch.specimens().keySet());
        while (batch.mutants().size() < count) {
            String name = Mutator.pick(random, names);
            Mutator parent = new Mutator(batch.specimens().get(name));
            for (int i = 0; i < GENERATION; i++) {
                Mutant mutant = judge(batch, name, parent.mutate(random));
                batch.mutants().add(mutant);
                if (mutant.result() != null && mutant.result().matches("-?[0-9]{5,} .*")) {
                    parent = new Mutator(mutant.bytes());
                }
            }
        }
        return batch;
    }

    static Mutant judge(Batch batch, String name, byte[] bytes) {
        Trial trial = new Trial(batch.specimens(), name, bytes);
        String verdict = trial.verdict();
        if (!verdict.equals(Trial.ACCEPTED)) {
            return new Mutant(name, bytes, verdict, trial.reason, null, null);
        }
        Trial again = new Trial(batch.specimens(), name, bytes);
        again.verdict();
        String result = Fuel.isBounded(bytes) ? trial.run() : null;
        return new Mutant(name, bytes, verdict, "", trial.reflection(), result != null && result.equals(again.run()) ? result : null);
    }

    /** HotSpot refuses these faults, which are in parts that Reprise does not rely on. docs/compatibility.md lists them. */
    static boolean isTolerated(Mutant mutant) {
        int version = mutant.bytes()[7];
        return mutant.reason().matches("(LVTT entry|Duplicated LocalVariable|Illegal local variable table|Duplicate entry in InnerClasses).*")
                || version < 49 && mutant.reason().matches("(Illegal (class|field|method) name|(Field|Method) \").*")
                || version == 50 && mutant.reason().matches("(StackMapTable format error|Nonzero padding).*")
                || version == 50 && mutant.verdict().equals("NoClassDefFoundError");
    }

    static int differences;

    static void compare(int number, Mutant mutant, String expected, String found) throws IOException {
        if (!expected.equals(found)) {
            System.out.printf("%d, of %s: expected %s, but found %s%n", number, mutant.name(), expected, found);
            Files.write(Path.of(number + ".class"), mutant.bytes());
            differences++;
        }
    }

    static boolean hasSoundInnerClasses(byte[] bytes) {
        return Trial.attempt(() -> ClassFile.of().parse(bytes).findAttribute(Attributes.innerClasses()).map(InnerClassesAttribute::classes)
                .filter(rows -> rows.stream().map(row -> row.innerClass().asInternalName()).distinct().count() == rows.size())
                .filter(rows -> rows.stream().noneMatch(row -> row.outerClass().map(ClassEntry::asInternalName)
                        .equals(Optional.of(row.innerClass().asInternalName()))))
                .isPresent()).equals("true");
    }

    /** An endless recursion of huge frames, or a return address in an odd place; see docs/limits.md. */
    static boolean isPastLimit(Mutant mutant, Trial trial, String result) {
        return mutant.result().equals("Exhausted") && result.equals("StackOverflowError")
                || result.contains("VerifyError") && trial.reason.startsWith("A subroutine does not keep its return address");
    }

    static void compareUse(int number, Mutant mutant, Trial trial) throws IOException {
        List<String> answers = trial.reflection();

        // HotSpot overlooks an InnerClasses that lists a class twice or as its own member, and EnclosingMethod without InnerClasses.
        boolean isComparable = mutant.name().equals("Subroutines") || hasSoundInnerClasses(mutant.bytes());
        for (int i = 0; isComparable && i < answers.size(); i++) {
            compare(number, mutant, mutant.reflection().get(i), answers.get(i));
        }
        String result = mutant.result() == null ? null : trial.run();

        // Only HotSpot objects to a method that leaves a monitor held. Its stacks and heap may run out sooner.
        if (result != null && !mutant.result().matches(".*(IllegalMonitorState|StackOverflow|OutOfMemory).*")
                && !isPastLimit(mutant, trial, result)) {
            compare(number, mutant, mutant.result(), result);
        }
    }

    /** A class with several faults may be refused for any of them, so the kind of error is only counted. */
    static boolean check(Batch batch) throws IOException {
        Map<String, Integer> counts = new TreeMap<>();
        for (int i = 0; i < batch.mutants().size(); i++) {
            Mutant mutant = batch.mutants().get(i);
            Trial trial = new Trial(batch.specimens(), mutant.name(), mutant.bytes());
            String verdict = trial.verdict();
            boolean isAccepted = verdict.equals(Trial.ACCEPTED);
            if (isAccepted && mutant.verdict().equals(verdict)) {
                compareUse(i, mutant, trial);
                counts.merge(mutant.result() == null ? "accepted only" : "run", 1, Integer::sum);
            } else if (isAccepted && isTolerated(mutant)) {
                trial.reflection();
                if (Fuel.isBounded(mutant.bytes())) {
                    trial.run();
                }
                counts.merge("tolerated", 1, Integer::sum);
            } else if (isAccepted || mutant.verdict().equals(Trial.ACCEPTED)) {
                compare(i, mutant, mutant.verdict() + " " + mutant.reason(), verdict + " " + trial.reason);
            } else {
                counts.merge(verdict.equals(mutant.verdict()) ? "refused alike" : "refused with another error", 1, Integer::sum);
            }
        }
        System.out.println(counts + ", " + differences + " differences");
        return differences == 0 && counts.containsKey("run");
    }
}
