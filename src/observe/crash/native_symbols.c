/* native_symbols.c: the dynamic linker knows only exported names, so this reads the file's full table. */
#include "observe/crash/native_symbols.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool print_from_table(const uint8_t *file, const Elf64_Shdr *table, const Elf64_Shdr *names,
                             uintptr_t offset, FILE *output)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)(file + table->sh_offset);
    const Elf64_Sym *nearest = nullptr;
    for (const Elf64_Sym *symbol = symbols; symbol != symbols + table->sh_size / sizeof *symbols; symbol++) {
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
            symbol->st_value <= offset && (!nearest || symbol->st_value > nearest->st_value))
            nearest = symbol;
    }

    /* A call that never returns may be a function's last instruction, and a stub has no size. */
    if (!nearest || (nearest->st_size && offset - nearest->st_value > nearest->st_size))
        return false;
    fprintf(output, " %s+0x%lx", file + names->sh_offset + nearest->st_name, offset - nearest->st_value);
    return true;
}

static bool print_from_file(const char *path, uintptr_t offset, FILE *output)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    uint8_t *file = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (file == MAP_FAILED)
        return false;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    bool is_found = false;
    for (size_t i = 0; !is_found && i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_SYMTAB)
            is_found = print_from_table(file, &sections[i], &sections[sections[i].sh_link], offset, output);
    }
    munmap(file, size);
    return is_found;
}

void native_symbol_print(const uint8_t *address, FILE *output)
{
    Dl_info library;
    Dl_info vm;
    if (dladdr(address, &library) && library.dli_fname && dladdr((const void *)native_symbol_print, &vm)) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)library.dli_fbase;
        fprintf(output, "%c  [%s+0x%lx] ", library.dli_fbase == vm.dli_fbase ? 'V' : 'C',
                basename(library.dli_fname), offset);
        if (!print_from_file(library.dli_fname, offset, output) && library.dli_sname)
            fprintf(output, " %s+0x%tx", library.dli_sname, address - (const uint8_t *)library.dli_saddr);
    } else {
        fprintf(output, "C  0x%016lx", (uintptr_t)address);
    }
    fputc('\n', output);
}
