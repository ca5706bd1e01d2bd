/* Stands in for the header of this name that SUPERCOP generates. */
#pragma once

#include <stddef.h>

int randombytes(unsigned char *output, size_t length);
