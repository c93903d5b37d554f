// Exact questions about numbers, answered from their spelling.
#include "codec/json.h"

#include <stdlib.h>
#include <string.h>

// sign * 0.DIGITS * 10^exponent, where DIGITS runs from `first` to `last` and may hold a point.
typedef struct {
    int sign;
    const char *first;
    const char *last;
    long long exponent;
    long long digits;
} decimal;

static decimal decimal_of(const char *spelling) {
    static const long long largest_exponent = 1LL << 60U;
    const char *end = spelling + strcspn(spelling, "eE");
    const char *point = spelling + strcspn(spelling, ".eE");
    decimal number = {.first = spelling + strspn(spelling, "-0."), .last = end - 1};
    if (number.first >= end) {
        return number;
    }
    while (*number.last == '0' || *number.last == '.') {
        number.last--;
    }
    long long written = *end ? strtoll(end + 1, NULL, 10) : 0;
    written = written > largest_exponent    ? largest_exponent
              : written < -largest_exponent ? -largest_exponent
                                            : written;
    number.sign = *spelling == '-' ? -1 : 1;
    number.exponent = written + (point - number.first) + (number.first > point);
    number.digits = number.last - number.first + 1 - (number.first < point && point < number.last);
    return number;
}

bool json_is_integer(const cJSON *value) {
    if (!cJSON_IsNumber(value)) {
        return false;
    }
    decimal number = decimal_of(value->valuestring);
    return number.digits <= number.exponent;
}

static int order(long long a, long long b) {
    return (a > b) - (a < b);
}

int json_compare_numbers(const cJSON *a, const cJSON *b) {
    if (a->valuedouble != b->valuedouble) {
        return a->valuedouble < b->valuedouble ? -1 : 1;
    }
    decimal x = decimal_of(a->valuestring);
    decimal y = decimal_of(b->valuestring);
    if (x.sign != y.sign || x.exponent != y.exponent) {
        return x.sign != y.sign ? order(x.sign, y.sign) : x.sign * order(x.exponent, y.exponent);
    }
    for (long long i = 0; i < x.digits && i < y.digits; i++, x.first++, y.first++) {
        x.first += *x.first == '.';
        y.first += *y.first == '.';
        if (*x.first != *y.first) {
            return x.sign * order(*x.first, *y.first);
        }
    }
    return x.sign * order(x.digits, y.digits);
}

// The significant digits as an integer, modulo `modulus`.
static uint64_t digits_modulo(decimal number, uint64_t modulus) {
    uint64_t rest = 0;
    for (const char *at = number.first; at <= number.last; at++) {
        rest = *at == '.' ? rest : (rest * 10 + (uint64_t)(*at - '0')) % modulus;
    }
    return rest;
}

int json_is_multiple(const cJSON *value, const cJSON *divisor) {
    decimal x = decimal_of(value->valuestring);
    decimal y = decimal_of(divisor->valuestring);
    uint64_t modulus = y.sign && y.digits <= 18 ? digits_modulo(y, UINT64_MAX) : 0;
    if (!modulus) {
        return -1;
    }
    long long zeros = (x.exponent - x.digits) - (y.exponent - y.digits);
    if (!x.sign || zeros < 0) {
        return !x.sign;
    }
    // The modulus has fewer than 64 factors of 2 or 5, so further zeros change nothing.
    uint64_t rest = digits_modulo(x, modulus);
    for (long long i = 0; i < zeros && i < 64; i++) {
        rest = rest * 10 % modulus;
    }
    return rest == 0;
}

uint64_t json_hash_number(const cJSON *number) {
    static const uint64_t prime = 999999999999999989U;
    decimal x = decimal_of(number->valuestring);
    uint64_t parts[] = {(uint64_t)x.sign, (uint64_t)x.exponent,
                        x.sign ? digits_modulo(x, prime) : 0};
    return slice_hash((slice){(const char *)parts, sizeof parts});
}
