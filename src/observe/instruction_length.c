#include "observe/instruction_length.h"

#include "base/registers.h"

#include <string.h>

static bool is_among(uint8_t byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* `map` is 0 for the one-byte opcodes, and 1, 2 and 3 for those after 0f, 0f 38 and 0f 3a. */
static size_t immediate_size(uint32_t map, uint8_t opcode, uint8_t mode_byte, size_t word_size)
{
    if (map)
        return map == 3 || (map == 1 && is_among(opcode, "\x70\x71\x72\x73\xa4\xac\xba\xc2\xc4\xc5\xc6"));
    bool is_test = (mode_byte >> 3 & 7) < 2;
    if (is_among(opcode, "\x69\x81\xc7") || (opcode == 0xf7 && is_test))
        return word_size;
    return is_among(opcode, "\x6b\x80\x83\xc0\xc1\xc6") || (opcode == 0xf6 && is_test);
}

static CodeAddress after_x86_64_access(CodeAddress pc)
{
    size_t word_size = 4;
    for (; is_among(*pc, "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3") || *pc >> 4 == 4; pc++)
        word_size = *pc == 0x66 ? 2 : word_size;
    if (is_among(*pc, "\xa4\xa5\xa6\xa7\xaa\xab\xac\xad\xae\xaf"))
        return pc + 1;
    uint32_t map = 0;
    if (*pc == 0x0f) {
        map = pc[1] == 0x38 ? 2 : pc[1] == 0x3a ? 3 : 1;
        pc += map == 1 ? 1 : 2;
    } else if (is_among(*pc, "\xc4\xc5\x62")) {
        map = *pc == 0xc5 ? 1 : pc[1] & 7;
        pc += *pc == 0xc5 ? 2 : *pc == 0xc4 ? 3 : 4;
    }
    uint8_t mode = pc[1] >> 6;
    bool has_index_byte = (pc[1] & 7) == 4;
    bool has_no_base = mode == 0 && (pc[1 + has_index_byte] & 7) == 5;
    return pc + 2 + has_index_byte + (mode == 2 || has_no_base ? 4 : mode) +
           immediate_size(map, pc[0], pc[1], word_size);
}

/* Of an instruction on the other processors. Only RISC-V has short ones. */
static size_t fixed_length(CodeAddress pc)
{
    return strcmp(ARCHITECTURE_NAME, "riscv64") == 0 && (*pc & 3) != 3 ? 2 : 4;
}

CodeAddress instruction_after_access(CodeAddress pc)
{
    return strcmp(ARCHITECTURE_NAME, "amd64") == 0 ? after_x86_64_access(pc) : pc + fixed_length(pc);
}
