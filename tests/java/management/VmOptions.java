// flags: -Xss2m
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;

/** Libraries read flags to learn the VM's layout, and operators set a few while it runs. */
public class VmOptions {
    static final HotSpotDiagnosticMXBean BEAN = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);

    static void show(String name) {
        VMOption option = BEAN.getVMOption(name);
        System.out.println(option.getValue() + " " + option.getOrigin() + " " + option.isWriteable());
    }

    static void refuse(Runnable action) {
        try {
            action.run();
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        show("UseCompressedOops"); // expect: true DEFAULT false
        show("ObjectAlignmentInBytes"); // expect: 8 DEFAULT false
        show("ThreadStackSize"); // expect: 2048 VM_CREATION false
        BEAN.setVMOption("HeapDumpPath", "my dumps");
        show("HeapDumpPath"); // expect: my dumps MANAGEMENT true
        System.out.println(BEAN.getDiagnosticOptions().stream().anyMatch(option -> option.getName().equals("HeapDumpPath"))); // expect: true
        refuse(() -> show("NoSuchFlag")); // expect: VM option "NoSuchFlag" does not exist
        refuse(() -> BEAN.setVMOption("MaxHeapSize", "1")); // expect: VM Option "MaxHeapSize" is not writeable
    }
}
