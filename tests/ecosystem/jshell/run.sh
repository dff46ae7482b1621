#!/usr/bin/env bash
# jshell evaluates snippets in its own VM.
set -euo pipefail

jshell -J-Djava.util.prefs.userRoot=preferences --execution local - <"$SOURCES/session.jsh"
