/* big_integers.c: BigInteger's products. It keeps 32-bit digits, highest first; limbs are 64 bits, lowest
 * first. */
#include "jit/leaf/leaf.h"

#define CARRYING WIDE_WITH("adx")

typedef unsigned long long Limb;

/* BigInteger splits larger factors, and does not bring larger moduli here. */
constexpr size_t LIMB_LIMIT = 512;
static_assert(4 * LIMB_LIMIT * sizeof(Limb) < LEAF_STACK_BYTES);

typedef struct {
    uint32_t *digits;
    size_t count;
} Magnitude;

static inline Magnitude magnitude_of(Reference array, int32_t count)
{
    return (Magnitude){ ELEMENTS(uint32_t, array), (size_t)count };
}

static inline size_t limb_count(Magnitude number)
{
    return (number.count + 1) / 2;
}

static inline Limb get_limb(Magnitude number, size_t index)
{
    size_t left = number.count - 2 * index;
    return left == 1 ? number.digits[0] : __builtin_rotateleft64(load_8(number.digits + left - 2), 32);
}

/* What does not fit is zero. */
static inline void put_limb(Magnitude number, size_t index, Limb limb)
{
    ptrdiff_t left = (ptrdiff_t)(number.count - 2 * index);
    Limb swapped = __builtin_rotateleft64(limb, 32);
    if (left >= 2)
        memcpy(number.digits + left - 2, &swapped, sizeof swapped);
    else if (left == 1)
        number.digits[0] = (uint32_t)limb;
}

WIDE static inline __m256i reverse_digits(__m256i digits)
{
    return _mm256_permutevar8x32_epi32(digits, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}

WIDE static void import_limbs(Limb *limbs, Magnitude number)
{
    size_t i = 0;
    for (; 2 * i + 8 <= number.count; i += 4)
        store_32(limbs + i, reverse_digits(load_32(number.digits + number.count - 2 * i - 8)));
    for (; i < limb_count(number); i++)
        limbs[i] = get_limb(number, i);
}

WIDE static void export_limbs(Magnitude number, const Limb *limbs)
{
    size_t i = 0;
    for (; 2 * i + 8 <= number.count; i += 4)
        store_32(number.digits + number.count - 2 * i - 8, reverse_digits(load_32(limbs + i)));
    for (; i < limb_count(number); i++)
        put_limb(number, i, limbs[i]);
}

/* Two carry chains run at once, one in each flag, which C cannot express. */
// clang-format off
#define ADD_PRODUCT(index)                         \
    "mulx 8*" #index "(%[from]), %[low], %[high]\n" \
    "adcx %[carry], %[low]\n"                      \
    "adox 8*" #index "(%[to]), %[low]\n"           \
    "mov %[low], 8*" #index "(%[to])\n"            \
    "mov %[high], %[carry]\n"

#define ADD_TWO_PRODUCTS(index)                      \
    "mulx 8*" #index "(%[from]), %[low], %[high]\n"   \
    "adcx %[carry], %[low]\n"                        \
    "adox 8*" #index "(%[to]), %[low]\n"             \
    "mov %[low], 8*" #index "(%[to])\n"              \
    "mulx 8+8*" #index "(%[from]), %[low], %[carry]\n" \
    "adcx %[high], %[low]\n"                         \
    "adox 8+8*" #index "(%[to]), %[low]\n"           \
    "mov %[low], 8+8*" #index "(%[to])\n"

#define ADD_PRODUCTS(count, steps)                                                                    \
    do {                                                                                              \
        Limb low;                                                                                     \
        Limb high;                                                                                    \
        Limb zero;                                                                                    \
        __asm__ volatile("xor %k[zero], %k[zero]\n" steps "adcx %[zero], %[carry]\n"                   \
                         "adox %[zero], %[carry]\n"                                                   \
                         : [carry] "+&r"(carry), [low] "=&r"(low), [high] "=&r"(high), [zero] "=&r"(zero) \
                         : [to] "r"(to), [from] "r"(from), "d"(factor)                                \
                         : "cc", "memory");                                                           \
        to += (count);                                                                                \
        from += (count);                                                                              \
    } while (0)
// clang-format on

/* Adds `from` times `factor` to `to`, and returns the limb that is carried out. */
CARRYING SPECIALIZED Limb add_multiple(Limb *to, const Limb *from, size_t count, Limb factor)
{
    Limb carry = 0;
    for (; count >= 8; count -= 8)
        ADD_PRODUCTS(8, ADD_TWO_PRODUCTS(0) ADD_TWO_PRODUCTS(2) ADD_TWO_PRODUCTS(4) ADD_TWO_PRODUCTS(6));
    if (count & 4)
        ADD_PRODUCTS(4, ADD_TWO_PRODUCTS(0) ADD_TWO_PRODUCTS(2));
    if (count & 2)
        ADD_PRODUCTS(2, ADD_TWO_PRODUCTS(0));
    if (count & 1)
        ADD_PRODUCTS(1, ADD_PRODUCT(0));
    return carry;
}

/* Each product of two different limbs is made once, and doubled as the squares are added. */
CARRYING static void square(Limb *product, const Limb *limbs, size_t count)
{
    memset(product, 0, count * sizeof(Limb));
    for (size_t i = 0; i < count; i++)
        product[i + count] = add_multiple(product + 2 * i + 1, limbs + i + 1, count - i - 1, limbs[i]);
    Limb shifted_out = 0;
    Limb carry = 0;
    for (size_t i = 0; i < count; i++) {
        Limb low = product[2 * i];
        Limb high = product[2 * i + 1];
        unsigned __int128 diagonal = (unsigned __int128)limbs[i] * limbs[i];
        product[2 * i] = __builtin_addcll(low << 1 | shifted_out, (Limb)diagonal, carry, &carry);
        product[2 * i + 1] = __builtin_addcll(high << 1 | low >> 63, (Limb)(diagonal >> 64), carry, &carry);
        shifted_out = high >> 63;
    }
}

/* The product passes through a window, so that the longer factor may have any size. */
CARRYING static void multiply(Magnitude product, Magnitude longer, Magnitude shorter)
{
    Limb limbs[LIMB_LIMIT];
    Limb buffer[2 * LIMB_LIMIT];
    size_t count = limb_count(shorter);
    import_limbs(limbs, shorter);
    Limb *window = memset(buffer, 0, count * sizeof(Limb));
    for (size_t i = 0; i < limb_count(longer); i++) {
        if (window == buffer + LIMB_LIMIT)
            window = memcpy(buffer, window, count * sizeof(Limb));
        window[count] = add_multiple(window, limbs, count, get_limb(longer, i));
        put_limb(product, i, *window++);
    }
    for (size_t i = 0; i < count; i++)
        put_limb(product, limb_count(longer) + i, window[i]);
}

static bool is_below(const Limb *left, const Limb *right, size_t count)
{
    while (count > 1 && left[count - 1] == right[count - 1])
        count--;
    return left[count - 1] < right[count - 1];
}

/* Montgomery's reduction. Each row clears a limb, which then keeps the row's carry until all are added. */
CARRYING static void reduce(Magnitude result, Limb *product, Magnitude modulus, Limb inverse)
{
    Limb limbs[LIMB_LIMIT];
    size_t count = limb_count(modulus);
    import_limbs(limbs, modulus);
    for (size_t i = 0; i < count; i++)
        product[i] = add_multiple(product + i, limbs, count, product[i] * inverse);
    Limb carry = 0;
    for (size_t i = 0; i < count; i++)
        product[i] = __builtin_addcll(product[i], product[count + i], carry, &carry);
    while (carry || !is_below(product, limbs, count)) {
        Limb borrow = 0;
        for (size_t i = 0; i < count; i++)
            product[i] = __builtin_subcll(product[i], limbs[i], borrow, &borrow);
        carry -= borrow;
    }
    export_limbs(result, product);
}

static inline bool is_factor(Reference array, int32_t count)
{
    return count > 0 && (size_t)count <= 2 * LIMB_LIMIT && has_range(array, 0, count);
}

static inline bool is_modulus(Reference array, int32_t count)
{
    return count % 2 == 0 && is_factor(array, count) && ELEMENTS(uint32_t, array)[count - 1] % 2 == 1;
}

LEAF(CARRYING, LeafResult, multiply_magnitudes, Reference left, int32_t left_count, Reference right,
     int32_t right_count, Reference product)
{
    bool is_left_longer = left_count > right_count;
    if (UNLIKELY(!has_range(left, 0, left_count) || !has_range(right, 0, right_count) ||
                 !has_range(product, left_count, right_count) ||
                 !(is_left_longer ? is_factor(right, right_count) : is_factor(left, left_count))))
        DECLINE(multiply_magnitudes, left, left_count, right, right_count, product);
    Magnitude factors[] = { magnitude_of(left, left_count), magnitude_of(right, right_count) };
    multiply(magnitude_of(product, left_count + right_count), factors[!is_left_longer],
             factors[is_left_longer]);
    return product.bits;
}

LEAF(CARRYING, LeafResult, square_magnitude, Reference number, int32_t count, Reference result,
     int32_t result_count)
{
    if (UNLIKELY(!is_factor(number, count) || result_count != 2 * count ||
                 !has_range(result, 0, result_count)))
        DECLINE(square_magnitude, number, count, result, result_count);
    Limb limbs[LIMB_LIMIT];
    Limb product[2 * LIMB_LIMIT];
    import_limbs(limbs, magnitude_of(number, count));
    square(product, limbs, limb_count(magnitude_of(number, count)));
    export_limbs(magnitude_of(result, result_count), product);
    return result.bits;
}

LEAF(CARRYING, LeafResult, multiply_modulo, Reference left, Reference right, Reference modulus, int32_t count,
     Limb inverse, Reference result)
{
    if (UNLIKELY(!is_modulus(modulus, count) || !is_factor(left, count) || !is_factor(right, count) ||
                 !is_factor(result, count)))
        DECLINE(multiply_modulo, left, right, modulus, count, inverse, result);
    Limb limbs[LIMB_LIMIT];
    Limb product[2 * LIMB_LIMIT];
    size_t size = (size_t)count / 2;
    import_limbs(limbs, magnitude_of(left, count));
    memset(product, 0, size * sizeof(Limb));
    for (size_t i = 0; i < size; i++)
        product[i + size] = add_multiple(product + i, limbs, size, get_limb(magnitude_of(right, count), i));
    reduce(magnitude_of(result, count), product, magnitude_of(modulus, count), inverse);
    return result.bits;
}

LEAF(CARRYING, LeafResult, square_modulo, Reference number, Reference modulus, int32_t count, Limb inverse,
     Reference result)
{
    if (UNLIKELY(!is_modulus(modulus, count) || !is_factor(number, count) || !is_factor(result, count)))
        DECLINE(square_modulo, number, modulus, count, inverse, result);
    Limb limbs[LIMB_LIMIT];
    Limb product[2 * LIMB_LIMIT];
    import_limbs(limbs, magnitude_of(number, count));
    square(product, limbs, (size_t)count / 2);
    reduce(magnitude_of(result, count), product, magnitude_of(modulus, count), inverse);
    return result.bits;
}

LEAF_ROUTINES(big_integer_routines, "java/math/BigInteger", WIDE_FEATURES | FEATURE(ADX),
              ROW("implMultiplyToLen", "([II[II[I)[I", multiply_magnitudes),
              ROW("implSquareToLen", "([II[II)[I", square_magnitude),
              ROW("implMontgomeryMultiply", "([I[I[IIJ[I)[I", multiply_modulo),
              ROW("implMontgomerySquare", "([I[IIJ[I)[I", square_modulo));
