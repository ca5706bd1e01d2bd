/* Stands in for the header of this name that SUPERCOP generates. */
#pragma once

#define crypto_declassify(pointer, length) ((void)(pointer), (void)(length))
