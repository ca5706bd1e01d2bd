// From the probe's counts of flipped bits to samples. ibexlab/traces/samples.py is the other side.
//
// The same counts give the same samples on every computer: there is nothing here but operations
// that IEEE 754 rounds in one way, which is why the logarithm and the sine are written out. It must
// be compiled with -ffp-contract=off.

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace {

constexpr size_t kSignals = 6;
constexpr size_t kPairs = 32; // of normal values, made at once in a loop that can be vectorised

// Chris Doty-Humphrey's Small Fast Chaotic generator.
class Sfc64 {
  public:
    Sfc64(uint64_t seed, uint64_t row) : a_(seed), b_(row) {
        constexpr int kMixingSteps = 18;
        for (int step = 0; step < kMixingSteps; step++) {
            next();
        }
    }

    uint64_t next() {
        const uint64_t word = a_ + b_ + counter_++;
        a_ = b_ ^ b_ >> 11;
        b_ = c_ + (c_ << 3);
        c_ = (c_ << 24 | c_ >> 40) + word;
        return word;
    }

  private:
    uint64_t a_, b_, c_ = 0x9e3779b97f4a7c15, counter_ = 1;
};

template <typename To, typename From> To same_bits(From value) {
    To result;
    std::memcpy(&result, &value, sizeof result);
    return result;
}

// With x = m 2^e and m near 1, this is e ln 2 + 2 artanh((m - 1) / (m + 1)).
float logarithm(float x) {
    constexpr int32_t kRootOfHalf = 0x3f3504f3, kFraction = (1 << 23) - 1;
    const int32_t bits = same_bits<int32_t>(x) - kRootOfHalf;
    const float m = same_bits<float>((bits & kFraction) + kRootOfHalf);
    const float s = (m - 1) / (m + 1), q = s * s;
    const float series = 2 + q * (2.f / 3 + q * (2.f / 5 + q * (2.f / 7 + q * (2.f / 9))));
    return static_cast<float>(bits >> 23) * 0.69314718f + s * series;
}

// Taylor's series, good to a float's precision between -pi/2 and pi/2.
float sine(float x) {
    const float q = x * x, tail = -1.f / 5040 + q * (1.f / 362880 + q * (-1.f / 39916800));
    return x * (1 + q * (-1.f / 6 + q * (1.f / 120 + q * tail)));
}

float cosine(float x) {
    const float q = x * x, tail = 1.f / 40320 + q * (-1.f / 3628800 + q * (1.f / 479001600));
    return 1 + q * (-1.f / 2 + q * (1.f / 24 + q * (-1.f / 720 + q * tail)));
}

// Box and Muller's method. A random word gives two values: its upper 40 bits their radius, which
// so reaches 7.5, the next bit a half of the circle, and the lower 23 the angle in it.
void draw_normal(Sfc64 &random, float (&values)[2 * kPairs]) {
    float uniform[kPairs];
    int32_t turn[kPairs];
    for (size_t i = 0; i < kPairs; i++) {
        const uint64_t word = random.next();
        uniform[i] = static_cast<float>(static_cast<int64_t>(word >> 23 | 1)) * 0x1p-41f;
        turn[i] = static_cast<int32_t>(word & 0xffffff);
    }
    for (size_t i = 0; i < kPairs; i++) {
        const float sign = static_cast<float>(1 - 2 * (turn[i] >> 23));
        const float radius = sign * __builtin_sqrtf(-2 * logarithm(uniform[i]));
        const float steps = static_cast<float>((turn[i] & 0x7fffff) - 0x400000) + 0.5f;
        const float angle = steps * (3.14159265f * 0x1p-23f);
        values[2 * i] = radius * cosine(angle);
        values[2 * i + 1] = radius * sine(angle);
    }
}

} // namespace

// `observed` has, for each run, a size in bytes and then that many counts: see SpanRecorder. The
// runs' cycles go into `power`, one run after the other, and their numbers into `lengths`.
extern "C" void weigh(const uint8_t *observed, size_t runs, const double *weights, double *power,
                      int64_t *lengths) {
    double weighted[kSignals][256];
    for (size_t signal = 0; signal < kSignals; signal++) {
        for (int flips = 0; flips < 256; flips++) {
            weighted[signal][flips] = weights[signal] * flips;
        }
    }
    for (size_t run = 0; run < runs; run++) {
        uint64_t size;
        std::memcpy(&size, observed, sizeof size);
        observed += sizeof size;
        lengths[run] = static_cast<int64_t>(size / kSignals);
        for (const uint8_t *end = observed + size; observed < end; observed += kSignals) {
            double sum = 0;
            for (size_t signal = 0; signal < kSignals; signal++) {
                sum += weighted[signal][observed[signal]];
            }
            *power++ = sum;
        }
    }
}

// A row's noise follows from the seed and the row's number alone.
extern "C" void add_noise(double *power, const int64_t *lengths, const int64_t *rows, size_t runs,
                          uint64_t seed, double deviation) {
    for (size_t run = 0; run < runs; run++) {
        Sfc64 random(seed, static_cast<uint64_t>(rows[run]));
        for (size_t left = static_cast<size_t>(lengths[run]); left;) {
            float values[2 * kPairs];
            draw_normal(random, values);
            const size_t used = left < 2 * kPairs ? left : 2 * kPairs;
            for (size_t i = 0; i < used; i++) {
                power[i] += deviation * values[i];
            }
            power += used;
            left -= used;
        }
    }
}
