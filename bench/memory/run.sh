#!/usr/bin/env bash
# Runs Memory.java's programs on each image. Arguments: a scratch folder, two images, and perhaps one program.
set -euo pipefail

classes=$1 images=("$2" "$3")
shift 3
programs=("churn 400 30" "churn 2048 30" "churn 4096 30" burst parked loaders)
(($# == 0)) || programs=("$*")
"${images[0]}/bin/javac" -d "$classes" "$(dirname "$0")/Memory.java"

pauses() {
    sed -n '/^steady$/,$s/.* Pause .* \([0-9.]*\)ms$/\1/p' | sort -n |
        awk '{ pause[NR] = $1 } END { if (NR) printf "; %d pauses: median %.1f, 99th %.1f, longest %.1f ms", \
            NR, pause[int(NR / 2) + 1], pause[int(NR * 0.99) + 1], pause[NR] }'
}

for program in "${programs[@]}"; do
    [[ $program == "churn 4096"* ]] && limit=(-Xmx12g) || limit=()
    for image in "${images[@]}"; do
        # shellcheck disable=SC2086
        output=$(command time -f 'peak %M' "$image/bin/java" "${limit[@]}" -Xlog:gc::uptime -cp "$classes" Memory $program 2>&1)
        [[ -e $image/lib/reprise-image ]] && name=Reprise || name=HotSpot
        printf '%-14s %s  %s; peak %d MB%s\n' "$program" "$name" "$(grep -v '^\[\|^steady\|^peak' <<<"$output")" \
            $((${output##*peak } / 1024)) "$(pauses <<<"$output")"
    done
done
