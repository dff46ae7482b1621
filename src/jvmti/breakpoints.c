/*
 * breakpoints.c: the places that agents watch. A method with a breakpoint is neither compiled nor inlined.
 * The list changes only in a pause. Every agent that wants the event hears of every place.
 */
#include "jvmti/agent_threads.h"
#include "jvmti/frames.h"
#include "link/resolve.h"
#include "link/versions.h"

typedef enum : uint8_t {
    PLACE_INSTRUCTION,
    PLACE_FIELD_LOAD,
    PLACE_FIELD_STORE,
} PlaceKind;

typedef struct {
    const Environment *environment;
    PlaceKind kind;
    Class *class;
    Method *method;
    const Field *field;
    jlocation location;
    Handle mirror; /* global: keeps the class loaded */
} Place;

static VECTOR(Place) places;

static bool is_same_place(const Place *left, const Place *right)
{
    return left->kind == right->kind && left->method == right->method && left->field == right->field &&
           left->location == right->location;
}

static bool has_place(Place wanted)
{
    VECTOR_FOR_EACH (place, &places) {
        if (is_same_place(place, &wanted))
            return true;
    }
    return false;
}

static uint32_t count_breakpoints(const Method *method)
{
    uint32_t count = 0;
    VECTOR_FOR_EACH (place, &places)
        count += place->kind == PLACE_INSTRUCTION && (!method || place->method == method);
    return count;
}

bool breakpoints_exist(void)
{
    return count_breakpoints(nullptr) > 0;
}

bool field_watches_exist(void)
{
    return places.count > count_breakpoints(nullptr);
}

bool breakpoint_is_at(const Method *method, jlocation location)
{
    return has_place((Place){ .method = method_current(method), .location = location }) &&
           !method_is_obsolete(method);
}

bool field_is_watched(const Field *field, bool is_store)
{
    return has_place((Place){ .kind = is_store ? PLACE_FIELD_STORE : PLACE_FIELD_LOAD, .field = field });
}

static void mark_body(const Method *method, bool has_breakpoints)
{
    if (!method->body)
        return;
    method->body->has_breakpoints = has_breakpoints;
    if (has_breakpoints)
        jit_forget_method_code(method);
    else
        jit_prepare_body(method->body);
}

/* Old versions of the method may still be running. */
static void mark_bodies(const Method *method)
{
    bool has_breakpoints = count_breakpoints(method) > 0;
    mark_body(method, has_breakpoints);
    const ClassHistory *history = method->holder->history;
    for (const OldVersion *old = history ? history->newest : nullptr; old; old = old->older)
        mark_body(old->class.methods + (method - method->holder->methods), has_breakpoints);
}

static void remove_place(Place *place)
{
    Method *method = place->method;
    global_handle_release(place->mirror);
    *place = VECTOR_POP(&places);
    if (method)
        mark_bodies(method);
}

void breakpoints_forget(const Environment *environment, const Class *class)
{
    for (uint32_t i = places.count; i-- > 0;) {
        if (places.items[i].environment == environment ||
            (places.items[i].class == class && places.items[i].method))
            remove_place(&places.items[i]);
    }
}

static jvmtiError change_in_pause(Thread *thread, Place changed, bool adds)
{
    VECTOR_FOR_EACH (place, &places) {
        if (!is_same_place(place, &changed) || place->environment != changed.environment)
            continue;
        REQUIRE(!adds, DUPLICATE);
        remove_place(place);
        return JVMTI_ERROR_NONE;
    }
    REQUIRE(adds, NOT_FOUND);
    REQUIRE(!changed.method || method_decode(thread, changed.method), INTERNAL);
    changed.mirror = global_handle_new(GLOBAL_STRONG, class_mirror(changed.class));
    VECTOR_APPEND(MEMORY_OTHER, &places, changed);
    if (changed.method)
        mark_bodies(changed.method);
    return JVMTI_ERROR_NONE;
}

static jvmtiError change(Thread *thread, Place place, bool adds)
{
    jit_begin_quiet_pause(thread);
    jvmtiError error = change_in_pause(thread, place, adds);
    agent_threads_refresh_and_go_on(thread);
    return error;
}

static jvmtiError change_breakpoint(jvmtiEnv *env, jmethodID id, jlocation location, bool adds)
{
    REQUIRE_CAPABILITY(env, can_generate_breakpoint_events);
    ENTER_FOR_AGENT();
    HANDLE_SCOPE(thread);
    REQUIRE(checked_method(id), INVALID_METHODID);
    Method *method = method_current(checked_method(id));
    REQUIRE(location >= 0 && location < method->code_length, INVALID_LOCATION);

    /* The id alone does not keep the class loaded. */
    handle_new(thread, class_mirror(method->holder));
    if (!method_decode(thread, method)) {
        thread_take_exception(thread);
        return JVMTI_ERROR_INVALID_LOCATION;
    }
    return change(
        thread,
        (Place){ environment_of(env), PLACE_INSTRUCTION, method->holder, method, .location = location },
        adds);
}

static jvmtiError set_breakpoint(jvmtiEnv *env, jmethodID method, jlocation location)
{
    return change_breakpoint(env, method, location, true);
}

static jvmtiError clear_breakpoint(jvmtiEnv *env, jmethodID method, jlocation location)
{
    return change_breakpoint(env, method, location, false);
}

#define WATCH(name, capability, kind, adds)                                                               \
    static jvmtiError name(jvmtiEnv *env, jclass, jfieldID id)                                            \
    {                                                                                                     \
        REQUIRE_CAPABILITY(env, capability);                                                              \
        REQUIRE(id, INVALID_FIELDID);                                                                     \
        ENTER_FOR_AGENT();                                                                                \
        const Field *field = (const Field *)id;                                                           \
        return change(thread, (Place){ environment_of(env), kind, field->holder, .field = field }, adds); \
    }

WATCH(watch_loads, can_generate_field_access_events, PLACE_FIELD_LOAD, true)
WATCH(ignore_loads, can_generate_field_access_events, PLACE_FIELD_LOAD, false)
WATCH(watch_stores, can_generate_field_modification_events, PLACE_FIELD_STORE, true)
WATCH(ignore_stores, can_generate_field_modification_events, PLACE_FIELD_STORE, false)

void breakpoints_fill(jvmtiInterface_1 *table)
{
    table->SetBreakpoint = set_breakpoint;
    table->ClearBreakpoint = clear_breakpoint;
    table->SetFieldAccessWatch = watch_loads;
    table->ClearFieldAccessWatch = ignore_loads;
    table->SetFieldModificationWatch = watch_stores;
    table->ClearFieldModificationWatch = ignore_stores;
}
