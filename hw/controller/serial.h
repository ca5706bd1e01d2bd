/* The UART door. See "The serial link" in docs/chip.md. */
#pragma once

void serial_init(void);

/* Deals with the bytes that have arrived, and serves the request that they may complete. */
void serve_serial(void);
