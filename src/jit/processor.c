#include "jit/processor.h"

#include "base/flags.h"
#include "compiler/compilation.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

typedef enum : uint8_t {
    IN_EAX,
    IN_EBX,
    IN_ECX,
    IN_EDX,
} CpuidWord;

typedef struct {
    const char *flag;
    uint32_t leaf;
    CpuidWord word;
    uint8_t bit;
    uint8_t avx_version; /* that it needs */
} Detection;

static const Detection detections[CPU_FEATURE_COUNT] = {
#define X(name, text, level, avx_version, flag, leaf, word, bit) { flag, leaf, word, bit, avx_version },
    CPU_FEATURES(X)
#undef X
};

static uint32_t features_in_use;

#ifdef __x86_64__
/* A processor's vector registers are of use only if the system saves them. */
__attribute__((target("xsave"))) static uint32_t avx_version_of_system(uint32_t first_leaf_ecx)
{
    constexpr uint64_t YMM_STATE = 0x06;
    constexpr uint64_t ZMM_STATE = 0xe6;
    uint64_t saved = first_leaf_ecx & bit_OSXSAVE ? __builtin_ia32_xgetbv(0) : 0;
    return (saved & ZMM_STATE) == ZMM_STATE ? 3 : (saved & YMM_STATE) == YMM_STATE ? 2 : 0;
}

/* Under a hypervisor each cpuid takes microseconds, so the table is in the order of its leaves. */
static uint32_t detect_features(void)
{
    uint32_t features = 0;
    uint32_t words[4] = {};
    uint32_t avx_version = 0;
    for (CpuFeature feature = 0; feature < CPU_FEATURE_COUNT; feature++) {
        const Detection *row = &detections[feature];
        if ((feature == 0 || row[-1].leaf != row->leaf) &&
            !__get_cpuid_count(row->leaf, 0, &words[IN_EAX], &words[IN_EBX], &words[IN_ECX], &words[IN_EDX]))
            memset(words, 0, sizeof words);
        if (feature == 0)
            avx_version = avx_version_of_system(words[IN_ECX]);
        if ((words[row->word] >> row->bit & 1) && row->avx_version <= avx_version)
            features |= 1U << feature;
    }
    return features;
}
#else
static uint32_t detect_features(void)
{
    return 0;
}
#endif

static uint32_t features_needing_avx_above(int64_t version)
{
    uint32_t features = 0;
    for (CpuFeature feature = 0; feature < CPU_FEATURE_COUNT; feature++)
        features |= (uint32_t)(detections[feature].avx_version > version) << feature;
    return features;
}

static const char *lacks(Arena *arena, const char *option, uint32_t missing)
{
    return arena_format(arena, "%s needs %s, which this processor lacks", option,
                        cpu_feature_names[__builtin_ctz(missing)]);
}

static const char *apply_switches(Arena *arena, uint32_t present, uint32_t *features)
{
    for (CpuFeature feature = 0; feature < CPU_FEATURE_COUNT; feature++) {
        const char *name = detections[feature].flag;
        FlagView flag;
        if (!flags_was_given(name) || !flags_find(arena, name, &flag))
            continue;
        if (*flag.value == 't' && !(present >> feature & 1))
            return lacks(arena, name, 1U << feature);
        if (*flag.value != 't')
            *features &= ~(1U << feature);
    }
    return nullptr;
}

/* AVX's later versions build on its earlier ones. */
static void publish(uint32_t features)
{
    static const CpuFeature versions[] = { CPU_AVX, CPU_AVX2, CPU_AVX512 };
    flags.UseAVX = 0;
    while (flags.UseAVX < (int64_t)COUNT_OF(versions) && features >> versions[flags.UseAVX] & 1)
        flags.UseAVX++;
    features_in_use = features & ~features_needing_avx_above(flags.UseAVX);
    flags.UseFMA = features_in_use >> CPU_FMA & 1; /* libraries read these two */
    flags.UseSSE = features >> CPU_SSE4_1 & 1 ? 4 : 2;
}

const char *processor_settle_features(Arena *arena)
{
    uint32_t present = detect_features();
    uint32_t features = present;
    if (flags.CPULevel && !cpu_level_features(flags.CPULevel, &features))
        return arena_format(arena, "CPULevel must be " CPU_LEVEL_NAMES ", not \"%s\"", flags.CPULevel);
    if (features & ~present)
        return lacks(arena, flags.CPULevel, features & ~present);
    uint32_t asked = flags_was_given("UseAVX")
                         ? features_needing_avx_above(0) & ~features_needing_avx_above(flags.UseAVX)
                         : 0;
    asked &= 1U << CPU_AVX | 1U << CPU_AVX2 | 1U << CPU_AVX512;
    asked |= flags_was_given("UseSSE") && flags.UseSSE >= 4 ? 1U << CPU_SSE4_1 : 0;
    if (asked & ~present)
        return lacks(arena, asked & ~present & 1U << CPU_SSE4_1 ? "UseSSE" : "UseAVX", asked & ~present);
    const char *complaint = apply_switches(arena, present, &features);
    if (flags.UseSSE < 4 || !(features >> CPU_SSE4_1 & 1))
        features &= ~(features_needing_avx_above(0) | 1U << CPU_SSE4_1 | 1U << CPU_SHA | 1U << CPU_AES |
                      1U << CPU_CLMUL);
    publish(features & ~features_needing_avx_above(flags.UseAVX));
    return complaint;
}

uint32_t cpu_features_in_use(void)
{
    return features_in_use;
}
