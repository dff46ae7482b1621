import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;

/** Access flags that have no meaning where they stand are ignored, and those that old compilers left out are implied. */
public class UnassignedFlags {
    static void writeShorts(DataOutputStream output, int... values) throws IOException {
        for (int value : values) {
            output.writeShort(value);
        }
    }

    /** The library's own writer refuses such flags. */
    static byte[] classFile(String className, int version, int innerFlags) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var output = new DataOutputStream(bytes);
        String[] texts = {className, "java/lang/Object", "member", "I", "()V", "InnerClasses"};
        writeShorts(output, 0xCAFE, 0xBABE, 0, version, texts.length + 4);
        for (String text : texts) {
            output.writeByte(1);
            output.writeUTF(text);
        }
        for (int name : new int[] {1, 2, 1}) {
            output.writeByte(7);
            output.writeShort(name);
        }
        writeShorts(output, 0x0901, 7, 8, 0); // the class, its superclass and no interfaces
        writeShorts(output, 1, 0xAF21, 3, 4, 0); // a field
        writeShorts(output, 1, 0xE301, 3, 5, 0); // a native method
        writeShorts(output, 1, 6, 0, 10, 1, 7, 9, 1, innerFlags); // InnerClasses, with the class as its own member
        return bytes.toByteArray();
    }

    public static void main(String[] arguments) throws Exception {
        Class<?> odd = MethodHandles.lookup().defineClass(classFile("Odd", 55, 0x09C9));
        System.out.printf("%x%n", odd.getModifiers()); // expect: 9
        System.out.printf("%x%n", odd.getDeclaredField("member").getModifiers()); // expect: 1
        System.out.printf("%x%n", odd.getDeclaredMethod("member").getModifiers()); // expect: 101
        System.out.println(odd.getDeclaringClass()); // expect: null
        Class<?> old = MethodHandles.lookup().defineClass(classFile("Old", 49, 0x0209));
        System.out.printf("%x%n", old.getModifiers()); // expect: 609
    }
}
