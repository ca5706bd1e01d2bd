// Data memory, and the image from which each run starts. Only pages that differ are restored.
#pragma once

#include <cstdint>
#include <cstring>

#include "proact_map.h"

struct DataMemory {
    static constexpr uint32_t kMostBytes = 256 * 1024;
    static constexpr uint32_t kPage = PROACT_CHIP_PAGE_BYTES;

    uint32_t word(uint32_t offset) const {
        uint32_t value;
        std::memcpy(&value, live + (offset & ~3u), sizeof value);
        return value;
    }

    // The bytes lie within one word.
    void write(uint32_t offset, const void *content, uint32_t size) {
        std::memcpy(live + offset, content, size);
        changed[offset / kPage] = true;
    }

    void mark_changed(uint32_t offset, uint32_t size) {
        if (size) {
            std::memset(changed + offset / kPage, true,
                        (offset + size - 1) / kPage - offset / kPage + 1);
        }
    }

    void restore() {
        bool *const end = changed + bytes / kPage;
        for (bool *page = changed;
             (page = static_cast<bool *>(std::memchr(page, true, end - page)));) {
            const size_t offset = kPage * (page - changed);
            std::memcpy(live + offset, image + offset, kPage);
            *page = false;
        }
    }

    uint32_t bytes = 0;
    bool changed[kMostBytes / kPage] = {};
    alignas(4) uint8_t live[kMostBytes] = {};
    alignas(4) uint8_t image[kMostBytes] = {};
};
