import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;

/** What the class file's attributes say reaches reflection. */
public class DeclaredStructure {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String value() default "none";
        long weight() default 1L << 40;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Typed {}

    sealed interface Shape permits Box {}

    record Box(@Note("side") double side, List<@Typed String> labels) implements Shape {}

    @Note
    static <T extends Number> @Typed T pick(@Note("first") T first, int... rest) throws IOException {
        return first;
    }

    static void show(Object value) {
        System.out.println(value instanceof Object[] array ? Arrays.toString(array) : value);
    }

    public static void main(String[] args) throws Exception {
        Method pick = DeclaredStructure.class.getDeclaredMethod("pick", Number.class, int[].class);
        // expect: static <T extends java.lang.Number> T DeclaredStructure.pick(T,int...) throws java.io.IOException
        show(pick.toGenericString());
        show(pick.getAnnotation(Note.class).weight()); // expect: 1099511627776
        show(pick.getParameters()[0].getAnnotation(Note.class).value()); // expect: first
        show(pick.getAnnotatedReturnType()); // expect: @DeclaredStructure.Typed() T

        RecordComponent[] components = Box.class.getRecordComponents();
        show(components[0].getAnnotation(Note.class).value()); // expect: side
        show(components[0].getAccessor().invoke(new Box(2, null))); // expect: 2.0
        show(components[1].getAnnotatedType()); // expect: java.util.List<@DeclaredStructure.Typed() java.lang.String>
        show(Box.class.getDeclaredConstructors()[0].getParameters()[1].getName()); // expect: labels
        show(Shape.class.getPermittedSubclasses()); // expect: [class DeclaredStructure$Box]
        show(Box.class.getDeclaringClass()); // expect: class DeclaredStructure
        show(DeclaredStructure.class.getDeclaredClasses().length); // expect: 4

        class Local {}
        show(Local.class.getEnclosingMethod().getName() + " " + Local.class.getSimpleName()); // expect: main Local
        show(Local.class.getNestMembers().length); // expect: 6
        show(int[].class.getInterfaces()); // expect: [interface java.lang.Cloneable, interface java.io.Serializable]
        show(int.class.getSuperclass() + " " + Object.class.isAssignableFrom(int.class)); // expect: null false
    }
}
