#!/usr/bin/env bash
# jshell evaluates snippets in a second VM, through the debugger's interface.
# quick: yes
set -euo pipefail

jshell -J-Djava.util.prefs.userRoot=preferences - <"$SOURCES/session.jsh"
