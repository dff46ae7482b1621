# shellcheck shell=bash
# Sourced by the script tests. The runner starts each in an empty folder, with the image as its argument.
set -Eeuo pipefail
trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR

# shellcheck disable=SC2034
{
    image=$1
    java=$image/bin/java
    javac=$image/bin/javac
    reprise=$image/bin/reprise
    project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
}

# expect STATUS TEXT COMMAND...: the command exits with that status, and prints the text on either stream.
expect() {
    local wanted=$1 text=$2 status=0 output
    shift 2
    output=$("$@" 2>&1) || status=$?
    if [[ $status != "$wanted" || $output != *"$text"* ]]; then
        printf '%s\nshould exit %s and print: %s\nbut exited %s and printed:\n%s\n' "$*" "$wanted" "$text" "$status" "$output"
        exit 1
    fi
}

# compile_c ARGUMENTS...: builds native code against the image's headers.
compile_c() {
    "$(command -v clang-19 || echo cc)" -std=c2x -D_GNU_SOURCE -fPIC -pthread -I"$image/include" -I"$image/include/linux" "$@"
}

# await COMMAND...: the command succeeds within 30 seconds.
await() {
    local deadline=$((SECONDS + 30))
    until "$@" 2>/dev/null; do
        ((SECONDS < deadline)) || { echo "waited in vain for: $*"; exit 1; }
        sleep 0.1
    done
}
