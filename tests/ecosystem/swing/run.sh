#!/usr/bin/env bash
# A Swing window on a virtual display is clicked and typed into, and its pixels are read back.
set -euo pipefail

xvfb-run --auto-servernum --server-args='-screen 0 640x480x24 -nolisten tcp' java Greeter
