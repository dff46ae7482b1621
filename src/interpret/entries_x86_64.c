/* entries_x86_64.c: what goes with stubs_x86_64.S. */
#include "archive/format.h"
#include "base/variant.h"
#include "code/stubs.h"

#include <string.h>

const bool vm_is_portable = false;

void stub_prepare_archived_entry(void)
{
    static const uint8_t jump_through_next_word[] = { 0xff, 0x25, 0, 0, 0, 0 };
    uint8_t *entry = (uint8_t *)SNAPSHOT_ENTRY;
    const uint8_t *target = stub_interpret;
    memcpy(entry, jump_through_next_word, sizeof jump_through_next_word);
    memcpy(entry + sizeof jump_through_next_word, (const void *)&target, sizeof target);
    pages_protect(entry, PAGE_BYTES, PAGES_EXECUTABLE);
}
