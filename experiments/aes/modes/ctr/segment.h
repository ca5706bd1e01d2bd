// A segment is a stretch of blocks whose counters differ only in their last byte: at most 256.
// ctr.c cuts a message into segments, so that the code for one never meets a carry.

#ifndef AES_SEGMENT_H
#define AES_SEGMENT_H

#include "../../aes.h"

// The last byte of a block is the top byte of column 3, so adding this to that column counts.
#define COUNTER_STEP 0x01000000

// Each switch caches one round's work: see segment_face.c. They are on unless set to 0.
#ifndef FACE0
#define FACE0 1
#endif
#ifndef FACE1
#define FACE1 1
#endif
#ifndef FACE2
#define FACE2 1
#endif

#ifndef __ASSEMBLER__
// CTR over one or more whole blocks of one segment, from `counter` on.
void aes_ctr_segment(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
                     const uint8_t *counter);
#endif

#endif
