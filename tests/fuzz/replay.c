/* Replay files, as they are recorded and as they may be edited. */
#include "fuzz.h"

#include "compiler/replay/replay.h"

void fuzz(Arena *arena, Bytes input)
{
    Replay replay;
    const char *text = fuzz_text(arena, input);
    replay_parse(arena, text, input.length, (ReplayReading){}, &replay);
    if (replay_parse(arena, text, input.length, (ReplayReading){ .accepts_edits = true }, &replay))
        return;
    CodeDigest empty = code_digest(arena, &(CompiledCode){});
    code_digest_difference(arena, &replay.digest, &empty);
}
