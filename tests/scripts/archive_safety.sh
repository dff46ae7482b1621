#!/usr/bin/env bash
# An archive never changes what a program does: not when it is stale, damaged, or from another kind of run.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"
# shellcheck source=tests/archive/subject.sh
source "$project/tests/archive/subject.sh"

build_subject ''
expect 0 "$answer" "$java" -Xbatch -XX:AOTCacheOutput=app.aot -cp subject.jar Subject

# agrees ARGUMENTS...: with the archive as with none.
agrees() {
    [[ $("$java" -XX:AOTCache=app.aot -XX:AOTMode=on "$@" 2>&1 | grep -v '^	at') == "$("$java" -Xshare:off -Xint "$@" 2>&1 | grep -v '^	at')" ]]
}
agrees -cp subject.jar Subject with-another-class
agrees -Dfactor=5 -cp subject.jar Subject
agrees -XX:ActiveProcessorCount=64 -cp subject.jar Subject
agrees -XX:UseAVX=0 -cp subject.jar Subject
if grep -qw avx2 /proc/cpuinfo; then
    expect 0 'needs processor features' "$java" -XX:AOTCache=app.aot -XX:UseAVX=0 -Xlog:aot -cp subject.jar Subject
fi

# The jar has the same size and time after each change, and what did not change is still used.
for change in s/HELLO/JELLO/ 's,1 /\* STEP,2 /*,'; do
    build_subject "$change"
    agrees -cp subject.jar Subject
    [[ $("$java" -XX:AOTCache=app.aot -cp subject.jar Subject) != "$answer" ]]
    expect 0 'Base source: shared objects file' "$java" -XX:AOTCache=app.aot -Xlog:class+load -cp subject.jar Subject
done

# Subject is unchanged and was verified, but Other no longer extends Base.
build_subject ''
mkdir shadow
echo 'class Other {}' >shadow/Other.java
"$javac" shadow/Other.java
agrees -cp shadow:subject.jar Subject
expect 1 VerifyError "$java" -XX:AOTCache=app.aot -cp shadow:subject.jar Subject

cat >Environment.java <<'JAVA'
public class Environment {
    public static void main(String[] arguments) {
        System.out.println(arguments.length > 0 ? java.util.Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9) : java.util.List.of(
                java.util.Locale.getDefault(), java.time.ZoneId.systemDefault(), java.nio.charset.Charset.defaultCharset(),
                System.getenv("WORD"), System.getProperty("user.dir"), String.format("%,.1f", 1e4),
                java.util.concurrent.ForkJoinPool.getCommonPoolParallelism(), Integer.valueOf(500) == Integer.valueOf(500)));
    }
}
JAVA
"$javac" Environment.java
WORD=training TZ=UTC "$java" -XX:AOTCacheOutput=app.aot Environment >/dev/null
WORD=later TZ=Asia/Tokyo agrees -Duser.language=de -Dfile.encoding=ISO-8859-1 -XX:ActiveProcessorCount=7 -XX:AutoBoxCacheMax=999 Environment
(($(for _ in {1..12}; do "$java" -XX:AOTCache=app.aot Environment order; done | sort -u | wc -l) > 1))

expect 0 "$answer" "$java" -Xbatch -XX:AOTCacheOutput=app.aot -cp subject.jar Subject
while read -r region start _; do
    cp app.aot damaged.aot
    flip_bit damaged.aot $((start + 20))
    [[ $region == '[index' || $region == '[records' ]] ||
        expect 1 damaged "$java" -XX:AOTCache=damaged.aot -XX:AOTMode=on -cp subject.jar Subject
    [[ $region == '[index' ]] || expect 0 damaged "$java" -XX:AOTCache=damaged.aot -Xlog:aot -cp subject.jar Subject
    expect 0 "$answer" "$java" -XX:AOTCache=damaged.aot -cp subject.jar Subject
done < <("$reprise" archive map app.aot | grep '^\[')
head -c -1 app.aot >damaged.aot
expect 1 'bytes instead of' "$java" -XX:AOTCache=damaged.aot -XX:AOTMode=on -cp subject.jar Subject
