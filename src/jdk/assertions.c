#include "jdk/assertions.h"

#include "jdk/support.h"

typedef struct {
    const char *name; /* with dots */
    bool is_enabled;
} AssertionRule;

typedef VECTOR(AssertionRule) AssertionRules;

static Arena arena = { .account = MEMORY_OTHER };
static AssertionRules class_rules;
static AssertionRules package_rules;
static bool user_assertions;
static bool system_assertions;

void assertions_set(const char *subject, bool are_enabled)
{
    size_t length = subject ? strlen(subject) : 0;
    if (length == 0)
        user_assertions = are_enabled;
    else if (length >= 3 && strcmp(subject + length - 3, "...") == 0)
        VECTOR_PUSH(&arena, &package_rules,
                    (AssertionRule){ arena_copy_text(&arena, subject, length - 3), are_enabled });
    else
        VECTOR_PUSH(&arena, &class_rules, (AssertionRule){ subject, are_enabled });
}

void assertions_set_for_system(bool are_enabled)
{
    system_assertions = are_enabled;
}

static bool enables_any_of_the_jdk(const AssertionRules *rules)
{
    static const char *const roots[] = { "java", "javax", "jdk", "sun" };
    VECTOR_FOR_EACH (rule, rules) {
        size_t length = strcspn(rule->name, ".");
        for (size_t i = 0; rule->is_enabled && i < COUNT_OF(roots); i++) {
            if (utf8_is((Utf8){ rule->name, (uint32_t)length }, roots[i]))
                return true;
        }
    }
    return false;
}

bool assertions_reach_system(void)
{
    return system_assertions || enables_any_of_the_jdk(&class_rules) ||
           enables_any_of_the_jdk(&package_rules);
}

static const AssertionRule *last_rule(const AssertionRules *rules, const char *name)
{
    for (uint32_t i = rules->count; i-- > 0;) {
        if (strcmp(rules->items[i].name, name) == 0)
            return &rules->items[i];
    }
    return nullptr;
}

/* The rule for the class wins, and then that for its nearest enclosing package. */
static Slot desired_assertion_status(Thread *, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    bool by_default = class->loader == boot_loader ? system_assertions : user_assertions;
    if (class_rules.count + package_rules.count == 0)
        return result_int(by_default);
    SCRATCH_ARENA(scratch);
    char *name = symbol_dotted(&scratch, class->name);
    const AssertionRule *rule = last_rule(&class_rules, name);
    if (!rule && !strchr(name, '.'))
        rule = last_rule(&package_rules, "");
    for (char *dot; !rule && (dot = strrchr(name, '.'));) {
        *dot = '\0';
        rule = last_rule(&package_rules, name);
    }
    return result_int(rule ? rule->is_enabled : by_default);
}

static void store_rules(Thread *thread, Handle directives, const AssertionRules *rules, uint32_t names_offset,
                        uint32_t values_offset)
{
    Handle names = new_object_array(thread, core.string, (int32_t)rules->count);
    Handle values = handle_new(
        thread,
        names.slot ? heap_new_array(thread, core.array[KIND_BOOLEAN], (int32_t)rules->count) : nullptr);
    for (uint32_t i = 0; i < rules->count && !thread_has_exception(thread); i++) {
        store_element(thread, names, (int32_t)i, string_from_text(thread, rules->items[i].name));
        ARRAY_ELEMENTS(bool, handle_get(values))[i] = rules->items[i].is_enabled;
    }
    store_field(thread, directives, names_offset, handle_get(names));
    store_field(thread, directives, values_offset, handle_get(values));
}

#define DIRECTIVES "java/lang/AssertionStatusDirectives"

static Slot assertion_directives(Thread *thread, Arguments)
{
    static KnownClass class = KNOWN_CLASS(DIRECTIVES);
    Handle directives = new_known_instance(thread, &class);
    if (!directives.slot)
        return RESULT_VOID;
    OBJECT_FIELD(bool, handle_get(directives), FIELD_OFFSET(DIRECTIVES, "deflt")) = user_assertions;
    store_rules(thread, directives, &class_rules, FIELD_OFFSET(DIRECTIVES, "classes"),
                FIELD_OFFSET(DIRECTIVES, "classEnabled"));
    if (!thread_has_exception(thread))
        store_rules(thread, directives, &package_rules, FIELD_OFFSET(DIRECTIVES, "packages"),
                    FIELD_OFFSET(DIRECTIVES, "packageEnabled"));
    return result_object(handle_get(directives));
}

BUILTINS(assertion_builtins, "java/lang/Class",
         { "desiredAssertionStatus0", nullptr, desired_assertion_status });
BUILTINS(directive_builtins, "java/lang/ClassLoader",
         { "retrieveDirectives", nullptr, assertion_directives });
