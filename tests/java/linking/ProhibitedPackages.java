import java.io.InputStream;

/** A program's loader cannot define a class in java.*, even if it does not say the name. */
public class ProhibitedPackages extends ClassLoader {
    static byte[] bytesOf(Class<?> model) throws Exception {
        try (InputStream file = model.getResourceAsStream(model.getSimpleName() + ".class")) {
            return file.readAllBytes();
        }
    }

    String define(Class<?> model) throws Exception {
        byte[] bytes = bytesOf(model);
        try {
            return defineClass(null, bytes, 0, bytes.length).getName();
        } catch (SecurityException refusal) {
            return refusal.getMessage();
        }
    }

    public static void main(String[] arguments) throws Exception {
        ProhibitedPackages loader = new ProhibitedPackages();
        System.out.println(loader.define(Runnable.class)); // expect: Prohibited package name: java.lang
        System.out.println(loader.define(java.sql.Wrapper.class)); // expect: Prohibited package name: java.sql
        System.out.println(loader.define(javax.naming.Referenceable.class)); // expect: javax.naming.Referenceable
    }
}
