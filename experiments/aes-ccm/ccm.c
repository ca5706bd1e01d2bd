// CCM is a CBC-MAC over a header, the associated data and the plaintext, and CTR mode over the
// plaintext and that MAC. Here both run in one pass, so each block of text is loaded only once.

#include "ccm.h"

#include "common/state.h"

#define AD_LENGTH_BYTES 2
#define FLAG_HAS_AD 0x40

typedef enum { ENCRYPTING, DECRYPTING } ccm_direction;

typedef struct {
    _Alignas(uint32_t) uint8_t byte[AES_BLOCK_BYTES];
} block;

typedef struct {
    const aes_schedule *schedule;
    block mac;
    block counter;
    block tag_mask; // the key stream of counter 0
} ccm_state;

static size_t at_most(size_t length, size_t limit) {
    return length < limit ? length : limit;
}

// Less than a block of bytes, padded with zeros.
static block padded(const uint8_t *bytes, size_t length) {
    block result = {{0}};
    memcpy(result.byte, bytes, length);
    return result;
}

// For bytes that do not start on a word, where memcpy would make misaligned accesses.
static void xor_bytes(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t length) {
    for (size_t i = 0; i < length; i++)
        out[i] = a[i] ^ b[i];
}

// One step of the CBC-MAC.
AES_INLINE void absorb(ccm_state *ccm, aes_state data) {
    store_state(ccm->mac.byte, xor_states(load_state(ccm->mac.byte), data));
    aes_encrypt_block(ccm->schedule, ccm->mac.byte, ccm->mac.byte);
}

// The counter is public, so its carry may branch. The limit on the text keeps it within 16 bits.
AES_INLINE aes_state next_key_stream(ccm_state *ccm) {
    if (++ccm->counter.byte[15] == 0)
        ccm->counter.byte[14]++;
    block stream;
    aes_encrypt_block(ccm->schedule, ccm->counter.byte, stream.byte);
    return load_state(stream.byte);
}

// A counter block is flags, the nonce, and a big-endian number in the bytes that are left. The
// MAC's first block is the same, with more flags and with the length of the text as that number.
static void start(ccm_state *ccm, const aes_schedule *schedule, const ccm_packet *packet) {
    size_t number_bytes = AES_BLOCK_BYTES - 1 - packet->nonce_length;
    ccm->schedule = schedule;
    ccm->counter = (block){{(uint8_t)(number_bytes - 1)}};
    uint8_t *nonce = ccm->counter.byte + 1;
    xor_bytes(nonce, nonce, packet->nonce, packet->nonce_length);
    aes_encrypt_block(schedule, ccm->counter.byte, ccm->tag_mask.byte);

    block header = ccm->counter;
    header.byte[0] |= (packet->ad_length ? FLAG_HAS_AD : 0) | (packet->tag_length - 2) / 2 << 3;
    header.byte[14] = (uint8_t)(packet->text_length >> 8);
    header.byte[15] = (uint8_t)packet->text_length;
    aes_encrypt_block(schedule, header.byte, ccm->mac.byte);
}

// Associated data follow their own length. If there are none, the length is left out too.
static void absorb_associated_data(ccm_state *ccm, const uint8_t *ad, size_t length) {
    if (length == 0)
        return;
    uint8_t *mac = ccm->mac.byte;
    mac[0] ^= (uint8_t)(length >> 8);
    mac[1] ^= (uint8_t)length;
    for (size_t used = AD_LENGTH_BYTES; length > 0; used = 0) {
        size_t part = at_most(length, AES_BLOCK_BYTES - used);
        xor_bytes(mac + used, mac + used, ad, part);
        aes_encrypt_block(ccm->schedule, mac, mac);
        ad += part;
        length -= part;
    }
}

// The directions differ only in which side is the plaintext, which is what the MAC covers.
AES_INLINE void process_text(ccm_state *ccm, const uint8_t *in, uint8_t *out, size_t length,
                             ccm_direction direction) {
    size_t rest = length % AES_BLOCK_BYTES;
    for (const uint8_t *end = in + (length - rest); in != end; in += AES_BLOCK_BYTES) {
        aes_state stream = next_key_stream(ccm);
        aes_state input = load_state(in);
        aes_state output = xor_states(input, stream);
        store_state(out, output);
        absorb(ccm, direction == ENCRYPTING ? input : output);
        out += AES_BLOCK_BYTES;
    }
    if (rest > 0) {
        block input = padded(in, rest), output;
        store_state(output.byte, xor_states(next_key_stream(ccm), load_state(input.byte)));
        memcpy(out, output.byte, rest);
        block plaintext = direction == ENCRYPTING ? input : padded(output.byte, rest);
        absorb(ccm, load_state(plaintext.byte));
    }
}

// Encrypts or decrypts the text, and computes the tag.
AES_INLINE void process(const aes_schedule *schedule, const ccm_packet *packet, const uint8_t *in,
                        uint8_t *out, uint8_t *tag, ccm_direction direction) {
    ccm_state ccm;
    start(&ccm, schedule, packet);
    absorb_associated_data(&ccm, packet->ad, packet->ad_length);
    process_text(&ccm, in, out, packet->text_length, direction);
    xor_bytes(tag, ccm.mac.byte, ccm.tag_mask.byte, packet->tag_length);
}

// All ones if the bytes are equal, else zero. Unlike memcmp, it does not stop at a difference.
static uint32_t mask_if_equal(const uint8_t *a, const uint8_t *b, size_t length) {
    uint32_t differences = 0;
    for (size_t i = 0; i < length; i++)
        differences |= a[i] ^ b[i];
    return 0 - ((differences - 1) >> 31);
}

static void apply_mask(uint8_t *bytes, size_t length, uint32_t mask) {
    const uint8_t *end = bytes + length;
    for (const uint8_t *words_end = end - length % 4; bytes != words_end; bytes += 4)
        store_word(bytes, load_word(bytes) & mask);
    for (; bytes != end; bytes++)
        *bytes &= (uint8_t)mask;
}

void ccm_encrypt(const aes_schedule *schedule, const ccm_packet *packet, const uint8_t *in,
                 uint8_t *out) {
    process(schedule, packet, in, out, out + packet->text_length, ENCRYPTING);
}

bool ccm_decrypt(const aes_schedule *schedule, const ccm_packet *packet, const uint8_t *in,
                 uint8_t *out) {
    uint8_t tag[AES_BLOCK_BYTES];
    process(schedule, packet, in, out, tag, DECRYPTING);
    uint32_t authentic = mask_if_equal(tag, in + packet->text_length, packet->tag_length);
    apply_mask(out, packet->text_length, authentic);
    return authentic != 0;
}
