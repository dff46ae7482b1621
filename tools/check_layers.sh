#!/usr/bin/env bash
# Fails if a file in src includes one from a higher layer. The layers are the rows of docs/architecture.md's table.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck disable=SC2016
layers=$(sed -n '/^## Layers/,/^## [^L]/s/^| `\([a-z]*\)` |.*/\1/p' docs/architecture.md)

grep -rn '^ *# *include "' src | awk -F '"' -v layers="$layers" '
    BEGIN {
        count = split(layers, names, "\n")
        for (row = 1; row <= count; row++)
            depth[names[row]] = row
    }
    {
        split($1, file, "/")
        split($2, included, "/")
        if (!(file[2] in depth) || !(included[1] in depth) || $2 ~ /\.\./)
            complaint = "both paths must start with a layer of docs/architecture.md"
        else if (depth[included[1]] < depth[file[2]])
            complaint = included[1] " is above " file[2]
        else
            next
        print $0 ": " complaint
        failed = 1
    }
    END { exit failed }'
