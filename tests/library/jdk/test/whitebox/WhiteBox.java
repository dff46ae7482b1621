package jdk.test.whitebox;

import java.lang.reflect.Executable;

/** The natives that our tests use, under the names that the VM binds for the JDK's test library. */
public class WhiteBox {
    private static native void registerNatives();

    static {
        registerNatives();
    }

    public native boolean enqueueMethodForCompilation0(Executable method, int level, int entryBci);
    public native boolean isMethodQueuedForCompilation0(Executable method);
    public native boolean isMethodCompiled0(Executable method, boolean forLoop);
    public native boolean isMethodCompilable0(Executable method, int level, boolean forLoop);
    public native void makeMethodNotCompilable0(Executable method, int level, boolean forLoop);
    public native int getMethodCompilationLevel0(Executable method, boolean forLoop);
    public native int deoptimizeMethod0(Executable method, boolean forLoop);
    public native void deoptimizeAll();
    public native int deoptimizeFrames(boolean makeNotEntrant);
    public native boolean isFrameDeoptimized(int depth);
    public native void clearMethodState0(Executable method);
    public native boolean testSetDontInlineMethod0(Executable method, boolean value);
    public native int getCompileQueueSize(int level);
    public native void lockCompilation();
    public native void unlockCompilation();
    public native int addCompilerDirective(String directives);
    public native void removeCompilerDirective(int count);
    public native Long getIntxVMFlag(String name);
    public native Boolean getBooleanVMFlag(String name);
    public native void youngGC();
    public native void fullGC();
    public native boolean isObjectInOldGen0(Object object);
    public native long getObjectSize0(Object object);
}
