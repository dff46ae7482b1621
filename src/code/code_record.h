/*
 * code_record.h: what is kept about installed code, in the compact form that the installer writes.
 *
 * Optimized code's frame states are a stream of variable-length numbers. A reference to a scope is its
 * position in the stream.
 *
 *   site      scope, landing pad, root count, roots
 *   root      (value << 2 | in a register << 1 | is_address), signed
 *   scope     method, caller or 0, bci, stack depth, a location for each local and operand
 *   location  where << 4 | kind, and the signed value unless it is dead
 *   virtual   class, length, field count, and for each field its offset, kind and location
 */
#pragma once

#include "code/installed_code.h"
#include "compiler/compilation.h"

typedef struct {
    uint32_t offset;
    union {
        uint32_t details; /* of optimized code: a position in the stream */
        struct {
            uint16_t bci;
            uint16_t stack_depth;
        };
    };
    Resumption resumption;
    Kind result;
    TrapReason reason;
} InstalledSite;

typedef struct {
    uint32_t offset;
    uint32_t object;
} EmbeddedObject;

typedef struct {
    AssumptionKind kind;
    Class *class;
    Method *method;
    Method *target;
    uint32_t object; /* an index into the code's objects */
} InstalledAssumption;

typedef enum : uint8_t {
    CODE_IN_USE,
    CODE_RETIRED, /* nothing enters it any more, but its frames may go on */
    CODE_INVALID, /* its sites have been overwritten, so its frames deoptimize when they are returned to */
} CodeState;

#define CODE_TABLE(Type) \
    struct {             \
        Type *items;     \
        uint32_t count;  \
    } __attribute__((packed, aligned(4)))

struct InstalledCode {
    uint8_t *start;
    MethodBody *body;
    InstalledCode *next_loop_version; /* among the method's on-stack replacements */
    struct KeptReplay *replay;        /* if replay data is kept */
    CODE_TABLE(InstalledSite) sites;
    CODE_TABLE(ImplicitCheck) implicit_checks;
    CODE_TABLE(Landmark) landmarks;
    CODE_TABLE(NarrowMethod) sources; /* those whose bytecode went into it */
    CODE_TABLE(BytecodeEntry) entries;
    CODE_TABLE(Reference)
    objects; /* what constants in the stream and the two tables below index; then classes' keepers */
    CODE_TABLE(EmbeddedObject) embedded_objects;
    CODE_TABLE(InstalledAssumption) assumptions;
    CODE_TABLE(uint32_t) virtual_objects; /* positions in the stream */
    CODE_TABLE(uint8_t) stream;
    uint32_t size;
    uint32_t record_size; /* with the tables, which follow it */
    uint32_t frame_size;
    uint32_t compile_id;
    uint32_t exits;          /* how often baseline code left for the interpreter; racy */
    int32_t countdowns_seen; /* their sum, at the last eviction */
    int32_t entry_bci;
    Reference keeper; /* which its frames show to the collector */
    bool is_handler;  /* from LLVM */
    uint8_t level;
    _Atomic CodeState state;
    bool is_on_a_stack;   /* while sweeping */
    bool has_been_parked; /* a suspended continuation may have a frame of it, until a marking finds none */
    bool is_marked;       /* its keeper has been reached */
};

typedef VECTOR(InstalledCode *) CodeVector;

/* Guards the code cache, these lists, and all that jit/ keeps about code. A pause needs no lock. */
extern Mutex code_lock;
extern CodeVector all_code;
extern CodeVector code_with_young_objects;

/* Visits what compilations in flight hold. */
extern void (*code_visit_compilations)(RootVisitor *visitor);

static inline bool code_is_optimized(const InstalledCode *code)
{
    return code->level == OPTIMIZED_LEVEL;
}

/* Null if `pc` is no site. */
const InstalledSite *code_site(const InstalledCode *code, CodeAddress pc);

typedef struct {
    const uint8_t *next;
} StreamReader;

static inline StreamReader stream_at(const InstalledCode *code, uint32_t position)
{
    return (StreamReader){ code->stream.items + position };
}

static inline uint64_t stream_read_long(StreamReader *reader)
{
    uint64_t value = 0;
    for (uint32_t shift = 0;; shift += 7) {
        uint8_t byte = *reader->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

static inline uint32_t stream_read(StreamReader *reader)
{
    return (uint32_t)stream_read_long(reader);
}

static inline int64_t stream_read_signed(StreamReader *reader)
{
    uint64_t folded = stream_read_long(reader);
    return (int64_t)(folded >> 1 ^ -(folded & 1));
}

/* A scope's method has a fixed width, so that a redefinition can change it. */
constexpr uint32_t STREAM_METHOD_BYTES = 5;

static inline void stream_write_method(uint8_t *place, const Method *method)
{
    for (uint32_t i = 0; i < STREAM_METHOD_BYTES; i++)
        place[i] =
            (uint8_t)((low_address(method) >> 7 * i & 0x7f) | (i + 1 < STREAM_METHOD_BYTES ? 0x80 : 0));
}

static inline Method *stream_read_method(StreamReader *reader)
{
    uint32_t address = 0;
    for (uint32_t i = 0; i < STREAM_METHOD_BYTES; i++)
        address |= (uint32_t)(reader->next[i] & 0x7f) << 7 * i;
    reader->next += STREAM_METHOD_BYTES;
    return FROM_LOW_ADDRESS(Method, address);
}

Location stream_read_location(StreamReader *reader);

typedef struct {
    CodePosition position;
    uint32_t stack_depth;
    StreamReader locations;
} InstalledScope;

InstalledScope code_scope(const InstalledCode *code, uint32_t position);

/* A VirtualObject as the stream holds it. */
typedef struct {
    const Class *class;
    int32_t length;
    uint32_t field_count;
    StreamReader fields;
} InstalledVirtual;

InstalledVirtual code_virtual_object(const InstalledCode *code, uint32_t index);
VirtualField stream_read_field(StreamReader *reader);

typedef struct {
    uint32_t scope;
    uint32_t landing_pad;
    uint32_t lock_list;
    uint32_t root_count;
    StreamReader roots;
} SiteDetails;

SiteDetails code_site_details(const InstalledCode *code, const InstalledSite *site);

/* Where a value in the frame or in a saved register lies. */
Slot *frame_place(const FrameAnchor *frame, LocationKind where, int64_t value);
