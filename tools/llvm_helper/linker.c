#include "linker.h"

#include <elf.h>

constexpr uint64_t PLACEMENT = 32;
constexpr uint32_t UNPLACED = UINT32_MAX;

typedef struct {
    const uint8_t *object;
    const Elf64_Shdr *sections;
    uint32_t *offsets; /* by section */
    uint8_t *image;
} Link;

/* False for a sort of relocation that needs the code's address. */
static bool patch(uint32_t machine, uint32_t type, uint8_t *place, int64_t distance)
{
    uint32_t word = 0;
    memcpy(&word, place, sizeof word);
    if (machine == EM_X86_64 ? type == R_X86_64_PC32 || type == R_X86_64_PLT32 : type == R_AARCH64_PREL32)
        word = (uint32_t)distance;
    else if (machine == EM_AARCH64 && type == R_AARCH64_ADR_PREL_LO21)
        word |= (uint32_t)(distance & 3) << 29 | (uint32_t)(distance >> 2 & 0x7ffff) << 5;
    else if (machine == EM_AARCH64 && type == R_AARCH64_LD_PREL_LO19)
        word |= (uint32_t)(distance >> 2 & 0x7ffff) << 5;
    else
        return false;
    memcpy(place, &word, sizeof word);
    return true;
}

static const char *relocate(Arena *arena, const Link *link, const Elf64_Shdr *table)
{
    const Elf64_Shdr *symbol_table = &link->sections[table->sh_link];
    const Elf64_Sym *symbols = (const Elf64_Sym *)(link->object + symbol_table->sh_offset);
    const char *names = (const char *)link->object + link->sections[symbol_table->sh_link].sh_offset;
    const Elf64_Rela *rows = (const Elf64_Rela *)(link->object + table->sh_offset);
    for (const Elf64_Rela *row = rows; row != rows + table->sh_size / sizeof *row; row++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(row->r_info)];
        if (symbol->st_shndx == SHN_UNDEF || link->offsets[symbol->st_shndx] == UNPLACED)
            return arena_format(arena, "the code needs the function %s", names + symbol->st_name);
        uint64_t place = link->offsets[table->sh_info] + row->r_offset;
        int64_t distance =
            (int64_t)(link->offsets[symbol->st_shndx] + symbol->st_value - place) + row->r_addend;
        if (!patch(((const Elf64_Ehdr *)link->object)->e_machine, ELF64_R_TYPE(row->r_info),
                   link->image + place, distance))
            return arena_format(arena, "the code needs a relocation of type %lu", ELF64_R_TYPE(row->r_info));
    }
    return nullptr;
}

/* The one function is in the first section that has any bytes. */
static void place_sections(const Link *link, HelperReply *reply)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)link->object;
    const char *names = (const char *)link->object + link->sections[header->e_shstrndx].sh_offset;
    for (uint32_t i = 0; i < header->e_shnum; i++) {
        const Elf64_Shdr *section = &link->sections[i];
        link->offsets[i] = UNPLACED;
        if (!(section->sh_flags & SHF_ALLOC) || !section->sh_size ||
            strcmp(names + section->sh_name, ".eh_frame") == 0)
            continue;
        link->offsets[i] = (uint32_t)align_up(reply->length, PLACEMENT);
        reply->length = link->offsets[i] + (uint32_t)section->sh_size;
        if (link->offsets[i] == 0 && (section->sh_flags & SHF_EXECINSTR))
            reply->instruction_size = reply->length;
        if (strcmp(names + section->sh_name, LLVM_TABLE_SECTION) == 0)
            reply->table_offset = link->offsets[i];
    }
}

const uint8_t *link_object(Arena *arena, const uint8_t *object, HelperReply *reply)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object;
    Link link = { object, (const Elf64_Shdr *)(object + header->e_shoff),
                  ARENA_ARRAY(arena, uint32_t, header->e_shnum), nullptr };
    place_sections(&link, reply);
    link.image = arena_allocate(arena, reply->length);
    for (uint32_t i = 0; i < header->e_shnum; i++) {
        if (link.offsets[i] != UNPLACED && link.sections[i].sh_type != SHT_NOBITS)
            memcpy(link.image + link.offsets[i], object + link.sections[i].sh_offset,
                   link.sections[i].sh_size);
    }
    const char *complaint = reply->instruction_size ? nullptr : "the object does not start with its code";
    for (uint32_t i = 0; !complaint && i < header->e_shnum; i++) {
        if (link.sections[i].sh_type == SHT_RELA && link.offsets[link.sections[i].sh_info] != UNPLACED)
            complaint = relocate(arena, &link, &link.sections[i]);
    }
    if (complaint)
        reply->instruction_size = 0;
    return complaint ? (const uint8_t *)complaint : link.image;
}
