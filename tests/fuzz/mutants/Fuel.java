import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.*;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Ends the runs that would not end, at the same point on every VM. Each loop and each method calls burn(). */
public class Fuel {
    static final int PER_CALL = 300;
    static final String ENDLESS = "endless";

    static final class Exhausted extends Error {}

    static int left;
    static CompletableFuture<String> outcome;

    /** A thread that catches the error again and again is left waiting for good. */
    public static void burn() {
        if (--left >= 0) {
            return;
        }
        if (left < -PER_CALL) {
            outcome.complete(ENDLESS);
            new CompletableFuture<>().join();
        }
        throw new Exhausted();
    }

    static CodeBuilder addBurn(CodeBuilder code) {
        return code.invokestatic(ClassDesc.of("Fuel"), "burn", ConstantDescs.MTD_void);
    }

    static byte[] instrument(byte[] bytes) {
        return ClassFile.of().transformClass(ClassFile.of().parse(bytes), ClassTransform.transformingMethods((method, element) -> {
            if (!(element instanceof CodeAttribute code)) {
                method.with(element);
                return;
            }
            Set<Integer> heads = loopHeads(code);
            method.withCode(builder -> {
                int bci = 0;
                for (CodeElement each : code) {
                    if (each instanceof Instruction instruction) {
                        if (heads.contains(bci)) {
                            addBurn(builder);
                        }
                        bci += instruction.sizeInBytes();
                    }
                    builder.with(each);
                }
            });
        }));
    }

    /** Whether a mutation has left every call of burn() that is needed. */
    static boolean isBounded(byte[] bytes) {
        try {
            return ClassFile.of().parse(bytes).methods().stream().map(MethodModel::code).flatMap(code -> code.stream())
                    .allMatch(code -> burns((CodeAttribute) code).containsAll(loopHeads((CodeAttribute) code)));
        } catch (RuntimeException e) {
            return false;
        }
    }

    private static Set<Integer> burns(CodeAttribute code) {
        Set<Integer> places = new HashSet<>();
        int bci = 0;
        for (CodeElement each : code) {
            if (each instanceof InvokeInstruction call && call.name().equalsString("burn") && call.owner().name().equalsString("Fuel")) {
                places.add(bci);
            }
            bci += each instanceof Instruction instruction ? instruction.sizeInBytes() : 0;
        }
        return places;
    }

    private static Set<Integer> loopHeads(CodeAttribute code) {
        Set<Integer> heads = new HashSet<>(Set.of(0));
        int bci = 0;
        for (CodeElement each : code) {
            if (each instanceof ExceptionCatch row && code.labelToBci(row.handler()) < code.labelToBci(row.tryEnd())) {
                heads.add(code.labelToBci(row.handler()));
            }
            for (Label target : targets(each)) {
                if (code.labelToBci(target) <= bci) {
                    heads.add(code.labelToBci(target));
                }
            }
            bci += each instanceof Instruction instruction ? instruction.sizeInBytes() : 0;
        }
        return heads;
    }

    private static List<Label> targets(CodeElement element) {
        return switch (element) {
            case BranchInstruction branch -> List.of(branch.target());
            case DiscontinuedInstruction.JsrInstruction call -> List.of(call.target());
            case TableSwitchInstruction table -> targets(table.defaultTarget(), table.cases());
            case LookupSwitchInstruction lookup -> targets(lookup.defaultTarget(), lookup.cases());
            default -> List.of();
        };
    }

    private static List<Label> targets(Label otherwise, List<SwitchCase> cases) {
        List<Label> all = new ArrayList<>(List.of(otherwise));
        cases.forEach(each -> all.add(each.target()));
        return all;
    }
}
