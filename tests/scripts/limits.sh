#!/usr/bin/env bash
# The largest programs run, and what is larger is refused. The caps are several times what each needs, and
# far below what work that grows faster than its input would take.
# not sanitized: the caps on time and memory are for an ordinary build
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -d . "$project"/tests/limits/*.java
ulimit -t 40
limits() {
    "$java" -XX:+AbortOnCompilerCrash -Dmegabytes=800 "$@"
}

methods=(Methods.{arithmetic,branches,calls,allocations,handlers,loops,nestedLoops,backwardJumps,cases,operands}"=65000"
    Methods.{locals,everything,nestedLocks,lastLocal}"=65000")
expect 0 Methods.lastLocal limits -Xbatch -XX:CompileThresholdScaling=0.01 Limits "${methods[@]}"
expect 0 Constants.overrides limits Limits Constants.{strings,fields,staticFields,methods,overrides}=65535
expect 0 Hierarchies.diamonds limits Limits Hierarchies.{classes,classesOnDemand,interfaces,both,wide,diamonds}=1000
expect 0 Crowds.threads limits Limits Crowds.classesInOneLoader=100000 Crowds.threads=5000
expect 0 Crowds.hiddenClasses limits Limits Crowds.{classesInOwnLoaders,hiddenClasses}=20000
expect 0 Excesses.subroutines limits Limits Excesses.superclasses=5000 Excesses.interfaces=5000 Excesses.subroutines=12

# A file that never ends, and one with a great many options.
expect 1 "larger than 16 MB" "$java" -XX:VMOptionsFile=/dev/zero -version
expect 1 "larger than 16 MB" "$java" -XX:CompileCommandFile=/dev/zero -version
expect 1 "larger than 16 MB" "$java" -XX:CompilerDirectivesFile=/dev/zero -version
expect 1 "larger than 64 MB" "$java" -Xshare:dump -XX:SharedClassListFile=/dev/zero -XX:SharedArchiveFile=none.jsa
expect 1 "larger than 256 MB" "$reprise" replay /dev/zero
seq -f '-XX:CompileCommand=exclude,some.package.Class::method%g' 20000 >many
expect 0 Methods.calls limits -XX:CompileCommand=quiet -XX:VMOptionsFile=many Limits Methods.calls=100
