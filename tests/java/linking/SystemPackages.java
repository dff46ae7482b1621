import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Level;

/** The boot loader's packages are those that it loaded a file for, and not those of its proxies. */
public class SystemPackages {
    public static void main(String[] arguments) {
        Object proxy = Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (self, method, values) -> null);
        System.out.println(Level.INFO.getClass().getClassLoader()); // expect: null
        List<String> names = Arrays.stream(Package.getPackages()).map(Package::getName).toList();
        System.out.println(names.containsAll(List.of("java.lang", "java.util.logging"))); // expect: true
        System.out.println(names.contains(proxy.getClass().getPackageName())); // expect: false
        System.out.println(names.contains("java.awt")); // expect: false
    }
}
