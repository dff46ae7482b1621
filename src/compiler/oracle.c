#include "compiler/answer_log.h"

const ClassInfo *oracle_class(Oracle *oracle, ClassId class)
{
    if (class.index >= SHORTCUT_IDS)
        return ORACLE_ASK(oracle, ClassInfo, CLASS, class.index);
    if (!oracle->classes[class.index])
        oracle->classes[class.index] = ORACLE_ASK(oracle, ClassInfo, CLASS, class.index);
    return oracle->classes[class.index];
}

const MethodInfo *oracle_method(Oracle *oracle, MethodId method)
{
    if (method.index >= SHORTCUT_IDS)
        return ORACLE_ASK(oracle, MethodInfo, METHOD, method.index);
    if (!oracle->methods[method.index])
        oracle->methods[method.index] = ORACLE_ASK(oracle, MethodInfo, METHOD, method.index);
    return oracle->methods[method.index];
}

const Bytecode *oracle_bytecode(Oracle *oracle, MethodId method)
{
    return ORACLE_ASK(oracle, Bytecode, BYTECODE, method.index);
}

const FieldInfo *oracle_field(Oracle *oracle, MethodId user, uint16_t index)
{
    return ORACLE_ASK(oracle, FieldInfo, FIELD, user.index, index);
}

ClassId oracle_class_reference(Oracle *oracle, MethodId user, uint16_t index)
{
    return (ClassId){ ORACLE_ASK(oracle, Number, CLASS_REFERENCE, user.index, index)->value };
}

Constant oracle_constant(Oracle *oracle, MethodId user, uint16_t index)
{
    return *ORACLE_ASK(oracle, Constant, CONSTANT, user.index, index);
}

const CallInfo *oracle_call(Oracle *oracle, MethodId user, uint32_t bci)
{
    return ORACLE_ASK(oracle, CallInfo, CALL, user.index, bci);
}

bool oracle_is_initialized(Oracle *oracle, ClassId class)
{
    return ORACLE_ASK(oracle, Number, IS_INITIALIZED, class.index)->value;
}

bool oracle_is_subtype(Oracle *oracle, ClassId class, ClassId super)
{
    return ORACLE_ASK(oracle, Number, IS_SUBTYPE, class.index, super.index)->value;
}

ClassId oracle_array_class(Oracle *oracle, ClassId component)
{
    return (ClassId){ ORACLE_ASK(oracle, Number, ARRAY_CLASS, component.index)->value };
}

ClassId oracle_primitive_array_class(Oracle *oracle, Kind element)
{
    return (ClassId){ ORACLE_ASK(oracle, Number, PRIMITIVE_ARRAY_CLASS, element)->value };
}

MethodId oracle_select(Oracle *oracle, ClassId receiver, MethodId method)
{
    return (MethodId){ ORACLE_ASK(oracle, Number, SELECT, receiver.index, method.index)->value };
}

ObjectId oracle_mirror(Oracle *oracle, ClassId class)
{
    return (ObjectId){ ORACLE_ASK(oracle, Number, MIRROR, class.index)->value };
}

const ObjectInfo *oracle_object(Oracle *oracle, ObjectId object)
{
    return ORACLE_ASK(oracle, ObjectInfo, OBJECT, object.index);
}

uint32_t oracle_mirror_class_offset(Oracle *oracle)
{
    return ORACLE_ASK(oracle, Number, MIRROR_CLASS_OFFSET, 0)->value;
}

Constant oracle_field_value(Oracle *oracle, MethodId user, uint16_t index, ObjectId object)
{
    return *ORACLE_ASK(oracle, Constant, FIELD_VALUE, user.index, index, object.index);
}

const MethodProfile *oracle_method_profile(Oracle *oracle, MethodId method)
{
    return ORACLE_ASK(oracle, MethodProfile, METHOD_PROFILE, method.index);
}

BranchProfile oracle_branch_profile(Oracle *oracle, MethodId method, uint32_t bci)
{
    return *ORACLE_ASK(oracle, BranchProfile, BRANCH_PROFILE, method.index, bci);
}

const uint32_t *oracle_switch_profile(Oracle *oracle, MethodId method, uint32_t bci)
{
    return ORACLE_ASK(oracle, Numbers, SWITCH_PROFILE, method.index, bci)->values;
}

const TypeProfile *oracle_type_profile(Oracle *oracle, MethodId method, uint32_t bci)
{
    return ORACLE_ASK(oracle, TypeProfile, TYPE_PROFILE, method.index, bci);
}

MethodId oracle_sole_target(Oracle *oracle, ClassId receiver, MethodId method)
{
    return (MethodId){ ORACLE_ASK(oracle, Number, SOLE_TARGET, receiver.index, method.index)->value };
}

ClassId oracle_sole_concrete_subtype(Oracle *oracle, ClassId class)
{
    return (ClassId){ ORACLE_ASK(oracle, Number, SOLE_CONCRETE_SUBTYPE, class.index)->value };
}

bool oracle_has_trapped(Oracle *oracle, MethodId method, uint32_t bci, TrapReason reason)
{
    const Numbers *traps = ORACLE_ASK(oracle, Numbers, TRAPS, method.index);
    for (uint32_t i = 0; i < traps->count; i++) {
        if (traps->values[i] == (bci << 8 | reason))
            return true;
    }
    return false;
}
