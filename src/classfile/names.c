#include "classfile/names.h"

bool name_is_valid_utf8(Utf8 text, bool allows_overlong)
{
    const uint8_t *at = (const uint8_t *)text.text;
    const uint8_t *end = at + text.length;
    while (at < end) {
        uint8_t first = *at++;
        if (first > 0 && first < 0x80)
            continue;
        if (first < 0xc0 || first >= 0xf0)
            return false;
        int following = first >= 0xe0 ? 2 : 1;
        uint32_t value = first & (following == 2 ? 0x0f : 0x1f);
        for (int i = 0; i < following; i++) {
            if (at == end || (*at & 0xc0) != 0x80)
                return false;
            value = value << 6 | (*at++ & 0x3f);
        }
        bool is_shortest = following == 2 ? value >= 0x800 : value >= 0x80 || value == 0;
        if (!is_shortest && !allows_overlong)
            return false;
    }
    return true;
}

static bool has_separator(Utf8 name, bool counts_angles)
{
    for (const char *at = name.text; at != name.text + name.length; at++) {
        if (*at == '.' || *at == ';' || *at == '[' || *at == '/' ||
            (counts_angles && (*at == '<' || *at == '>')))
            return true;
    }
    return false;
}

bool name_is_field_name(Utf8 name)
{
    return name.length > 0 && !has_separator(name, false);
}

bool name_is_method_name(Utf8 name)
{
    if (name.length > 0 && name.text[0] == '<')
        return utf8_is(name, "<init>") || utf8_is(name, "<clinit>");
    return name.length > 0 && !has_separator(name, true);
}

static bool is_binary_name(const char *at, const char *end)
{
    char previous = '/';
    for (; at < end; previous = *at++) {
        if (*at == '.' || *at == ';' || *at == '[' || (*at == '/' && previous == '/'))
            return false;
    }
    return previous != '/';
}

/* Returns the position after the field type at `at`, or null. */
static const char *skip_field_type(const char *at, const char *end)
{
    const char *start = at;
    while (at < end && *at == '[')
        at++;
    if (at == end || at - start > DIMENSION_LIMIT || kind_of_letter(*at) >= KIND_VOID)
        return nullptr;
    if (*at != 'L')
        return at + 1;
    const char *semicolon = memchr(at, ';', (size_t)(end - at));
    return semicolon && is_binary_name(at + 1, semicolon) ? semicolon + 1 : nullptr;
}

bool name_is_field_descriptor(Utf8 descriptor)
{
    const char *end = descriptor.text + descriptor.length;
    return skip_field_type(descriptor.text, end) == end;
}

bool name_is_class_name(Utf8 name)
{
    if (name.length > 0 && name.text[0] == '[')
        return name_is_field_descriptor(name);
    return is_binary_name(name.text, name.text + name.length);
}

int32_t name_check_method_descriptor(Utf8 descriptor)
{
    const char *at = descriptor.text;
    const char *end = at + descriptor.length;
    if (at == end || *at != '(')
        return -1;
    at++;
    int32_t slots = 0;
    while (at < end && *at != ')') {
        slots += *at == 'J' || *at == 'D' ? 2 : 1;
        at = skip_field_type(at, end);
        if (!at)
            return -1;
    }
    if (at == end)
        return -1;
    at++;
    bool is_void = end - at == 1 && *at == 'V';
    return is_void || skip_field_type(at, end) == end ? slots : -1;
}
