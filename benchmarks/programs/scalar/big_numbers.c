/* Arithmetic on long integers: factorials, Fibonacci numbers, products and decimal conversion. */
#include "../common.h"

enum { CAPACITY = 8192, ROUNDS = SCALED(4) };

typedef struct {
    int length;
    uint32_t limbs[CAPACITY];
} Number;

static void set(Number *number, uint32_t value) {
    number->length = 1;
    number->limbs[0] = value;
}

static void append_carry(Number *number, uint64_t carry) {
    if (carry) {
        require(number->length < CAPACITY, "the number is too long");
        number->limbs[number->length++] = (uint32_t)carry;
    }
}

static void trim(Number *number) {
    while (number->length > 0 && number->limbs[number->length - 1] == 0)
        number->length--;
}

static void add(Number *sum, const Number *term) {
    uint64_t carry = 0;
    while (sum->length < term->length)
        sum->limbs[sum->length++] = 0;
    for (int i = 0; i < sum->length; i++) {
        carry += (uint64_t)sum->limbs[i] + (i < term->length ? term->limbs[i] : 0);
        sum->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    append_carry(sum, carry);
}

static void multiply_small(Number *number, uint32_t factor) {
    uint64_t carry = 0;
    for (int i = 0; i < number->length; i++) {
        carry += (uint64_t)number->limbs[i] * factor;
        number->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    append_carry(number, carry);
}

static void multiply(Number *product, const Number *a, const Number *b) {
    product->length = a->length + b->length;
    require(product->length <= CAPACITY, "the product is too long");
    memset(product->limbs, 0, (size_t)product->length * sizeof(uint32_t));
    for (int i = 0; i < a->length; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < b->length; j++) {
            carry += (uint64_t)a->limbs[i] * b->limbs[j] + product->limbs[i + j];
            product->limbs[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
        product->limbs[i + b->length] = (uint32_t)carry;
    }
    trim(product);
}

static uint32_t divide_small(Number *number, uint32_t divisor) {
    uint64_t remainder = 0;
    for (int i = number->length - 1; i >= 0; i--) {
        remainder = remainder << 32 | number->limbs[i];
        number->limbs[i] = (uint32_t)(remainder / divisor);
        remainder %= divisor;
    }
    trim(number);
    return (uint32_t)remainder;
}

static void record_digits(Number *number) {
    while (number->length > 0)
        record(divide_small(number, 1000000000));
}

int main(void) {
    static Number factorial, even, odd, product;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        set(&factorial, 1);
        for (uint32_t n = 2; n <= EASED(10000) + round; n++)
            multiply_small(&factorial, n);

        set(&even, 0);
        set(&odd, 1);
        for (uint32_t n = 0; n < EASED(15000) + round; n++) {
            add(&even, &odd);
            add(&odd, &even);
        }

        multiply(&product, &factorial, &factorial);
        record(divide_small(&product, random_bits() | 1));
        multiply(&product, &factorial, &odd);
        record_digits(&product);
    }
    return report();
}
