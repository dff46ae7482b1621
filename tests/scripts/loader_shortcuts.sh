#!/usr/bin/env bash
# The VM finds a class where the application loader would, with the same package and protection domain.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

# place FOLDER CLASS...: each class says which folder it was compiled for.
place() {
    local folder=$1 name
    shift
    mkdir -p "source/$folder"
    for name; do
        echo "package p; public class $name { public static String from = \"$folder\"; }" >"source/$folder/$name.java"
    done
    "$javac" --release 17 -d "$folder" "source/$folder"/*.java
}
place early Shadowed
place main First Second Shadowed Versioned
place versioned Versioned
place listed Listed Second
place late Late Listed
echo 'Class-Path: listed.jar' >manifest.txt
"$image/bin/jar" -c -f main.jar -m manifest.txt -C main . --release 21 -C versioned .
"$image/bin/jar" -c -f listed.jar -C listed .
printf 'Sealed: true\n' >manifest.txt
"$image/bin/jar" -c -f sealed.jar -m manifest.txt -C main .

cat >Main.java <<'JAVA'
public class Main {
    public static void main(String[] names) throws Exception {
        for (String name : names) {
            try {
                Class<?> found = Class.forName("p." + name);
                System.out.println(found.getField("from").get(null) + " " + found.getPackage().isSealed() + " "
                        + found.getProtectionDomain().getCodeSource().getLocation());
            } catch (ClassNotFoundException | SecurityException exception) {
                System.out.println(exception);
            }
        }
    }
}
JAVA
"$javac" Main.java
for path in early:main.jar:late main:late sealed.jar:late late:main.jar; do
    run=(-cp ".:$path" Main First Second Shadowed Versioned Listed Late Absent)
    diff <("$java" -XX:-UseLoaderShortcuts "${run[@]}") <("$java" "${run[@]}")
done
[[ $("$java" -cp .:early:main.jar:late Main First Second Shadowed Versioned Listed Late | cut -d' ' -f1 | xargs) == \
    'main main early versioned listed late' ]]
