import java.io.IOException;
import java.io.InputStream;
import java.util.Set;

/** Two loaders that share a member may not each have their own class for a type in its descriptor. */
public class LoaderAgreement {
    public static class Token {}

    public static class Provider {
        public static Token give() {
            return new Token();
        }

        public Token make() {
            return null;
        }
    }

    public static class Caller {
        public Caller() {
            new Token();
            Provider.give();
        }
    }

    public static class LateLoader {
        public LateLoader() {
            Provider.give();
            new Token();
        }
    }

    public static class Overrider extends Provider {
        public Overrider() {
            new Token();
        }

        @Override
        public Token make() {
            return null;
        }
    }

    static class Child extends ClassLoader {
        final Set<String> own;

        Child(Set<String> own) {
            super(LoaderAgreement.class.getClassLoader());
            this.own = own;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!own.contains(name))
                return super.loadClass(name, resolve);
            try (InputStream input = getParent().getResourceAsStream(name + ".class")) {
                byte[] bytes = input.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static String construct(String name, Set<String> own) {
        try {
            new Child(own).loadClass(name).getConstructor().newInstance();
            return "linked";
        } catch (ReflectiveOperationException | LinkageError e) {
            Throwable cause = e.getCause() == null ? e : e.getCause();
            return cause.getClass().getSimpleName() + " " + cause.getMessage().startsWith("loader constraint violation");
        }
    }

    public static void main(String[] args) {
        Provider.give();
        // expect: linked, LinkageError true
        // expect: linked, LinkageError true
        // expect: linked, LinkageError true
        for (String simple : new String[] {"Caller", "LateLoader", "Overrider"}) {
            String name = "LoaderAgreement$" + simple;
            System.out.println(construct(name, Set.of(name)) + ", " + construct(name, Set.of(name, "LoaderAgreement$Token")));
            System.gc();
        }
    }
}
