/* building.h: the steps that make a Class. Only link/ includes this. None is a safepoint. */
#pragma once

#include "link/loader.h"

/* ---- field_layout.c ---- */

/* The class has its superclass. Makes its fields, and gives those of instances their offsets. */
void fields_lay_out_instance(Arena *scratch, Class *class, const ParsedClass *parsed);

/* Needs the size of java.lang.Class. */
void fields_lay_out_statics(Class *class);

/* ---- mirror.c ---- */

/* Does nothing until java.lang.Class is loaded. */
void mirror_create(Thread *thread, Class *class);
void mirror_set_definition(Thread *thread, const Class *class, const Definition *definition);

/* ---- supertypes.c ---- */

/* Of a class's superclasses, and also of its interfaces. */
constexpr uint32_t SUPERTYPE_LIMIT = 4096;

/* Fills in the display and the table of secondary types. `secondaries` need not be distinct. False if
 * there are too many. */
bool supertypes_build(Arena *scratch, Class *class, const Class *primary_super, Class *const *secondaries,
                      uint32_t count);

/* ---- dispatch_tables.c ---- */

typedef struct {
    Method **methods;
    uint32_t count;
    const Method *overridden_final; /* if the class is unsound */
} VirtualTable;

/* Also sets the methods' dispatch indexes. */
VirtualTable virtual_table_plan(Arena *scratch, const Class *super, const Package *package, Method *methods,
                                uint32_t method_count);

/* A zeroed class, with the table below it. */
Class *class_allocate(ClassGroup *group, const VirtualTable *table);

/* The same for an interface, or an array of a secondary type. */
Class *secondary_allocate(ClassGroup *group, const VirtualTable *table);
void interface_number_methods(Class *interface);
void interface_tables_fill(Class *class);

/* ---- define.c and array_class.c ---- */

void class_add_to_list(Class *class);
void primitive_classes_create(Thread *thread);

/* For the boot loader: a race to define ends with one class for all. */
Class *class_define_or_find(Thread *thread, const Definition *definition);

/* ---- unloading.c ---- */

/* Before a class is defined. A safepoint. False, with OutOfMemoryError, if metadata is at its limit. */
bool classes_make_room(Thread *thread, size_t file_bytes);

/* ---- loader.c. Loading a supertype is a safepoint. ---- */

Class *loader_load_supertype(Thread *thread, Loader *loader, const Symbol *subtype, const Symbol *name);
