#!/usr/bin/env bash
# jshell evaluates snippets in a second VM.
set -euo pipefail

jshell -J-Djava.util.prefs.userRoot=preferences --execution 'jdi:hostname(127.0.0.1),launch(false)' - <"$SOURCES/session.jsh"
