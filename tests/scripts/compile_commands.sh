#!/usr/bin/env bash
# CompileCommand, its files and directives, with HotSpot's syntax and echo.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -d . "$project/tests/library/Hot.java"
answer=$("$java" -Xint Hot)

# levels METHOD FLAGS...: the levels at which it is compiled.
levels() {
    "$java" -Xbatch -XX:+PrintCompilation -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Hot::work "${@:2}" Hot >out
    grep -qx "$answer" out
    awk -v method="$1" '$3 == "b" && $5 == method && $4 != last { printf "%s", last = $4 }' out
}
has_levels() {
    expect 0 "[$1]" echo "[$(levels "${@:2}")]"
}
has_levels 234 Hot::work
has_levels "" Hot::work -XX:CompileCommand=exclude,Hot::work
has_levels "" Hot::work '-XX:CompileCommand=exclude *ot wo* (I)I'
has_levels 234 Hot::work '-XX:CompileCommand=exclude,Hot.work(J)I'
has_levels "" Hot::work -XX:CompileOnly=Hot::mix,Hot::main
has_levels 231 Hot::work -XX:CompileCommand=MaxLevel,Hot::work,3
has_levels 2 Hot::work -XX:CompileCommand=CompileThresholdScaling,Hot::work,1000

expect 0 "CompileCommand: exclude Hot.work bool exclude = true" "$java" -XX:CompileCommand=exclude,Hot::work Hot
expect 0 "CompileCommand: inline a/b/C.f(I)I bool inline = true" "$java" '-XX:CompileCommand=inline,a.b.C::f (I)I' Hot
expect 0 "Hot.f double CompileThresholdScaling = 0.500000" "$java" \
    -XX:CompileCommand=option,Hot::f,double,CompileThresholdScaling,0.5 Hot
[[ $("$java" -XX:CompileCommand=quiet -XX:CompileCommand=exclude,Hot::work Hot) == "$answer" ]]
expect 1 "Unrecognized option 'bogus'" "$java" -XX:CompileCommand=bogus,Hot::work Hot
expect 1 "Embedded * not allowed" "$java" '-XX:CompileCommand=exclude,H*t::work' Hot
expect 1 "needs a class and a method" "$java" -XX:CompileCommand=exclude,Hot Hot
expect 1 "'nothing' is not a pass" "$java" -XX:CompileCommand=DisablePass,Hot::work,nothing Hot
"$java" -XX:+PrintUnmatchedCompileCommands -XX:CompileCommand=exclude,Hot::wrok -XX:CompileCommand=exclude,Hot::work Hot >out
[[ $(grep "never matched" out) == "CompileCommand: exclude Hot.wrok never matched a method that ran" ]]

inlining=("$java" -Xbatch "-XX:CompileCommand=PrintInlining,Hot::work")
expect 0 "Hot::mix (6 bytes)   inline: " "${inlining[@]}" Hot
expect 0 "failed to inline: disallowed by CompileCommand" "${inlining[@]}" -XX:CompileCommand=dontinline,Hot::mix Hot
expect 0 "inline: force inline by CompileCommand" "${inlining[@]}" -XX:CompileCommand=inline,Hot::mix Hot
expect 0 "[Disassembly] Hot.work(I)I" "$java" -XX:CompileCommand=print,Hot::work Hot

printf '\xef\xbb\xbf# notes\r\n\r\n  exclude Hot work  # why\r\n' >"mes règles"
has_levels "" Hot::work "-XX:CompileCommandFile=mes règles"
echo "inline Hot" >>"mes règles"
expect 1 "of mes règles, line 4" "$java" "-XX:CompileCommandFile=mes règles" Hot
expect 1 "cannot read absent: No such file" "$java" -XX:CompileCommandFile=absent Hot

directives() {
    printf '%s\r\n' "$@" >directives.json
}
file=-XX:CompilerDirectivesFile=directives.json
directives '[ // one' '{ match: ["A::b", "Hot::work"], c2: { Exclude: true, }, },' '{ "match": "Hot.*", Exclude: false } ]'
has_levels 231 Hot::work $file
grep -qx "2 compiler directives added" out
directives '{ match: "Hot::work", c1: { Exclude: true } }'
has_levels 4 Hot::work $file
directives '{ match: "Hot::work", inline: ["-Hot::mix"] }'
expect 0 "failed to inline: disallowed" "${inlining[@]}" $file Hot
directives '{ match: "Hot::work",' 'Exclud: true }'
expect 1 "line 2: No such key: 'Exclud'" "$java" $file Hot
directives '[{ match: "Hot::work"'
expect 1 "the text ends" "$java" $file Hot
expect 1 "Could not load file: absent" "$java" -XX:CompilerDirectivesFile=absent Hot

# Which compilers there are.
setting() {
    "$java" -XX:+PrintFlagsFinal "${@:2}" -version 2>&1 | awk -v name="$1" '$2 == name { print $4 }'
}
[[ $(setting TieredStopAtLevel -XX:+NeverActAsServerClassMachine) == 1 ]]
[[ $(setting TieredStopAtLevel -XX:+NeverActAsServerClassMachine -XX:+TieredCompilation) == 4 ]]
[[ $(setting TieredStopAtLevel -XX:UseAVX=0) == 4 && $(setting TieredStopAtLevel -Xint) == 0 ]]
[[ $(setting TieredCompilation -XX:CompilationMode=high-only) == false ]]
has_levels 1 Hot::work -XX:CompilationMode=quick-only
expect 0 emulated-client "$java" -XX:+NeverActAsServerClassMachine -version
expect 0 "TieredStopAtLevel=1 contradicts -TieredCompilation" "$java" -XX:-TieredCompilation -XX:TieredStopAtLevel=1 Hot
expect 0 "optimizer (C2) is off because of CompilationMode=quick-only" "$java" -Xlog:jit+compilation \
    -XX:CompilationMode=quick-only Hot
expect 1 "Unsupported compilation mode 'fast'" "$java" -XX:CompilationMode=fast Hot
