/* aes.c: AES with its instructions: single blocks, and the counter and chaining modes. */
#include "jit/leaf/leaf.h"

#define CIPHERING WIDE_WITH("aes")
#define PROVIDER "com/sun/crypto/provider/"
#define MODE_FIELD(Type, mode, class, name) LEAF_FIELD(Type, mode, PROVIDER class, name)

constexpr int32_t BLOCK = 16;

/* This many blocks hide the instructions' latency. */
constexpr size_t WIDTH = 8;

typedef enum : uint8_t {
    ENCRYPTING,
    DECRYPTING,
} Direction;

typedef struct {
    __m128i keys[15];
    size_t rounds;
} RoundKeys;

/* The class library keeps big-endian words and, for decrypting, has the last round's key first. */
CIPHERING SPECIALIZED void load_keys(RoundKeys *keys, Reference cipher, Direction direction)
{
    const __m128i swap = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    Reference words = LEAF_FIELD(Reference, cipher, PROVIDER "AESCrypt", "K");
    keys->rounds = (size_t)length_of(words) / 4 - 1;
    for (size_t i = 0; i <= keys->rounds; i++) {
        size_t next = i == keys->rounds ? 0 : i + 1;
        keys->keys[i] = _mm_shuffle_epi8(
            load_16(ELEMENTS(uint32_t, words) + 4 * (direction == DECRYPTING ? next : i)), swap);
    }
}

CIPHERING SPECIALIZED void transform(const RoundKeys *keys, Direction direction, __m128i *blocks,
                                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        blocks[i] ^= keys->keys[0];
    for (size_t round = 1; round < keys->rounds; round++) {
        for (size_t i = 0; i < count; i++)
            blocks[i] = direction == DECRYPTING ? _mm_aesdec_si128(blocks[i], keys->keys[round])
                                                : _mm_aesenc_si128(blocks[i], keys->keys[round]);
    }
    __m128i last = keys->keys[keys->rounds];
    for (size_t i = 0; i < count; i++)
        blocks[i] = direction == DECRYPTING ? _mm_aesdeclast_si128(blocks[i], last)
                                            : _mm_aesenclast_si128(blocks[i], last);
}

#define SINGLE_BLOCK(name, direction)                                                                      \
    LEAF(CIPHERING, LeafResult, name, Reference cipher, Reference input, int32_t from, Reference output,   \
         int32_t to)                                                                                       \
    {                                                                                                      \
        if (UNLIKELY(!has_key(cipher) || !has_range(input, from, BLOCK) || !has_range(output, to, BLOCK))) \
            DECLINE(name, cipher, input, from, output, to);                                                \
        RoundKeys keys;                                                                                    \
        load_keys(&keys, cipher, direction);                                                               \
        __m128i block = load_16(ELEMENTS(uint8_t, input) + from);                                          \
        transform(&keys, direction, &block, 1);                                                            \
        store_16(ELEMENTS(uint8_t, output) + to, block);                                                   \
        return 0;                                                                                          \
    }

static bool has_key(Reference cipher)
{
    return LEAF_FIELD(Reference, cipher, PROVIDER "AESCrypt", "K").bits != 0;
}

SINGLE_BLOCK(encrypt_block, ENCRYPTING)
SINGLE_BLOCK(decrypt_block, DECRYPTING)

static Reference cipher_of(Reference mode)
{
    return MODE_FIELD(Reference, mode, "FeedbackCipher", "embeddedCipher");
}

static bool can_run(Reference mode, Reference input, int32_t from, int32_t count, Reference output,
                    int32_t to)
{
    return belongs_to(cipher_of(mode), encrypt_block_method) && has_key(cipher_of(mode)) &&
           has_range(input, from, count) && has_range(output, to, count);
}

typedef unsigned __int128 Counter;

CIPHERING SPECIALIZED __m128i reverse_bytes(__m128i block)
{
    return _mm_shuffle_epi8(block, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

/* Stops where the counter's low half would wrap. Returns how many bytes it did. */
CIPHERING static size_t count_in_bulk(const RoundKeys *keys, Counter counter, const uint8_t *input,
                                      uint8_t *output, size_t count)
{
    size_t done = 0;
    __m128i next = (__m128i)counter;
    for (; count - done >= WIDTH * BLOCK && (uint64_t)counter <= UINT64_MAX - WIDTH;
         done += WIDTH * BLOCK, counter += WIDTH) {
        __m128i blocks[WIDTH];
        for (size_t i = 0; i < WIDTH; i++, next += _mm_set_epi64x(0, 1))
            blocks[i] = reverse_bytes(next);
        transform(keys, ENCRYPTING, blocks, WIDTH);
        for (size_t i = 0; i < WIDTH; i++)
            store_16(output + done + i * BLOCK, blocks[i] ^ load_16(input + done + i * BLOCK));
    }
    return done;
}

/* What is left of the last block of key stream stays in the object, for the next call. */
CIPHERING static void run_counter(Reference mode, const uint8_t *input, uint8_t *output, size_t count)
{
    RoundKeys keys;
    load_keys(&keys, cipher_of(mode), ENCRYPTING);
    uint8_t *stream = ELEMENTS(uint8_t, MODE_FIELD(Reference, mode, "CounterMode", "encryptedCounter"));
    uint8_t *counter_bytes = ELEMENTS(uint8_t, MODE_FIELD(Reference, mode, "CounterMode", "counter"));
    uint32_t used = MODE_FIELD(uint32_t, mode, "CounterMode", "used");
    Counter counter = (Counter)reverse_bytes(load_16(counter_bytes));
    for (size_t done = 0; done < count;) {
        if (used < BLOCK) {
            output[done] = input[done] ^ stream[used++];
            done++;
            continue;
        }
        size_t in_bulk = count_in_bulk(&keys, counter, input + done, output + done, count - done);
        counter += in_bulk / BLOCK;
        done += in_bulk;
        if (done == count)
            break;
        __m128i block = reverse_bytes((__m128i)counter++);
        transform(&keys, ENCRYPTING, &block, 1);
        if (count - done >= BLOCK) {
            store_16(output + done, block ^ load_16(input + done));
            done += BLOCK;
        } else {
            store_16(stream, block);
            used = 0;
        }
    }
    store_16(counter_bytes, reverse_bytes((__m128i)counter));
    MODE_FIELD(uint32_t, mode, "CounterMode", "used") = used;
}

static uint8_t *chain_of(Reference mode)
{
    return ELEMENTS(uint8_t, MODE_FIELD(Reference, mode, "CipherBlockChaining", "r"));
}

CIPHERING static void encrypt_chain(Reference mode, const uint8_t *input, uint8_t *output, size_t count)
{
    RoundKeys keys;
    load_keys(&keys, cipher_of(mode), ENCRYPTING);
    __m128i block = load_16(chain_of(mode));
    for (size_t done = 0; done < count; done += BLOCK) {
        block ^= load_16(input + done);
        transform(&keys, ENCRYPTING, &block, 1);
        store_16(output + done, block);
    }
    store_16(chain_of(mode), block);
}

CIPHERING SPECIALIZED __m128i unchain(const RoundKeys *keys, __m128i previous, const uint8_t *input,
                                      uint8_t *output, size_t count)
{
    __m128i blocks[WIDTH];
    for (size_t i = 0; i < count; i++)
        blocks[i] = load_16(input + i * BLOCK);
    transform(keys, DECRYPTING, blocks, count);
    for (size_t i = 0; i < count; i++) {
        __m128i plain = blocks[i] ^ previous;
        previous = load_16(input + i * BLOCK);
        store_16(output + i * BLOCK, plain);
    }
    return previous;
}

CIPHERING static void decrypt_chain(Reference mode, const uint8_t *input, uint8_t *output, size_t count)
{
    RoundKeys keys;
    load_keys(&keys, cipher_of(mode), DECRYPTING);
    __m128i previous = load_16(chain_of(mode));
    size_t done = 0;
    for (; count - done >= WIDTH * BLOCK; done += WIDTH * BLOCK)
        previous = unchain(&keys, previous, input + done, output + done, WIDTH);
    for (; done < count; done += BLOCK)
        previous = unchain(&keys, previous, input + done, output + done, 1);
    store_16(chain_of(mode), previous);
}

#define MODE(name, run, unit)                                                                                \
    LEAF(, LeafResult, name, Reference mode, Reference input, int32_t from, int32_t count, Reference output, \
         int32_t to)                                                                                         \
    {                                                                                                        \
        if (UNLIKELY(!can_run(mode, input, from, count, output, to) || count % (unit)))                      \
            DECLINE(name, mode, input, from, count, output, to);                                             \
        run(mode, ELEMENTS(uint8_t, input) + from, ELEMENTS(uint8_t, output) + to, (size_t)count);           \
        return leaf_int(count);                                                                              \
    }

MODE(counter_mode, run_counter, 1)
MODE(chained_encryption, encrypt_chain, BLOCK)
MODE(chained_decryption, decrypt_chain, BLOCK)

LEAF_ROUTINES(block_routines, PROVIDER "AESCrypt", WIDE_FEATURES | FEATURE(AES),
              ROW("implEncryptBlock", "([BI[BI)V", encrypt_block),
              ROW("implDecryptBlock", "([BI[BI)V", decrypt_block));
LEAF_ROUTINES(counter_routines, PROVIDER "CounterMode", WIDE_FEATURES | FEATURE(AES),
              ROW("implCrypt", "([BII[BI)I", counter_mode));
LEAF_ROUTINES(chaining_routines, PROVIDER "CipherBlockChaining", WIDE_FEATURES | FEATURE(AES),
              ROW("implEncrypt", "([BII[BI)I", chained_encryption),
              ROW("implDecrypt", "([BII[BI)I", chained_decryption));
