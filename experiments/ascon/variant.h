// What sets Ascon-AEAD128 apart from Ascon-128, for C and for assembly.
#pragma once

#if defined(ASCON_AEAD128)
#define RATE 16
#define BLOCK_ROUNDS 8
#define INITIAL_VALUE 0x00001000808c0001
#define END_OF_AD 0x8000000000000000
#define PADDING 0x01
#define BIG_ENDIAN_WORDS 0
#else
#define RATE 8
#define BLOCK_ROUNDS 6
#define INITIAL_VALUE 0x80400c0600000000
#define END_OF_AD 1
#define PADDING 0x80
#define BIG_ENDIAN_WORDS 1
#endif
