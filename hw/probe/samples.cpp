// From the probe's counts of flipped bits to samples. ibexlab/traces/samples.py is the other side.
//
// The same counts give the same samples on every computer: there is nothing here but operations
// that IEEE 754 rounds in one way, which is why the logarithm and the sine are written out. It must
// be compiled with -ffp-contract=off.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace {

constexpr size_t kSignals = 6; // of one byte. The co-processor's follows them, with two
constexpr size_t kPairs = 32;  // of normal values, made at once in a loop that can be vectorised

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

// The mean of every so many values.
class Decimator {
  public:
    Decimator(size_t factor, float *means) : factor_(factor), means_(means) {}

    void add(const double *values, size_t count) {
        if (factor_ == 1) {
            means_ = std::copy_n(values, count, means_);
            return;
        }
        for (size_t i = 0; i < count; i++) {
            sum_ += values[i];
            if (++summed_ == factor_) {
                flush();
            }
        }
    }

    void flush() {
        if (summed_) {
            *means_++ = static_cast<float>(sum_ / static_cast<double>(summed_));
        }
        sum_ = 0;
        summed_ = 0;
    }

  private:
    size_t factor_, summed_ = 0;
    double sum_ = 0;
    float *means_;
};

} // namespace

// The trace of each row, one after the other. A row has `cycles` of counts at its offset in
// `observed`, and its noise follows from the seed and its number alone.
extern "C" void make_samples(const uint8_t *observed, const int64_t *offsets, const int64_t *cycles,
                             const int64_t *numbers, size_t rows, const double *weights,
                             double deviation, uint64_t seed, size_t decimation, float *samples) {
    double weighted[kSignals][256];
    for (size_t signal = 0; signal < kSignals; signal++) {
        for (int flips = 0; flips < 256; flips++) {
            weighted[signal][flips] = weights[signal] * flips;
        }
    }
    Decimator decimator(decimation, samples);
    for (size_t row = 0; row < rows; row++) {
        const uint8_t *counts = observed + offsets[row];
        Sfc64 random(seed, static_cast<uint64_t>(numbers[row]));
        for (size_t left = static_cast<size_t>(cycles[row]); left;) {
            float noise[2 * kPairs];
            double power[2 * kPairs];
            draw_normal(random, noise);
            const size_t used = std::min(left, 2 * kPairs);
            for (size_t cycle = 0; cycle < used; cycle++) {
                power[cycle] = deviation * noise[cycle];
                for (size_t signal = 0; signal < kSignals; signal++) {
                    power[cycle] += weighted[signal][*counts++];
                }
                if (const int flips = counts[0] | counts[1] << 8) {
                    power[cycle] += weights[kSignals] * flips;
                }
                counts += 2;
            }
            decimator.add(power, used);
            left -= used;
        }
        decimator.flush();
    }
}
