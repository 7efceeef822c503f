#include "base/decimal.h"

#include <stdckdint.h>

#include "base/hash.h"

const int64_t powers_of_ten[19] = { 1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000,
	1000000000, 10000000000, 100000000000, 1000000000000, 10000000000000, 100000000000000,
	1000000000000000, 10000000000000000, 100000000000000000, 1000000000000000000 };

static int128
power_of_ten(int32_t exponent)
{
	int128 power = 1;

	for (; exponent > 18; exponent -= 18)
		power *= powers_of_ten[18];
	return power * powers_of_ten[exponent];
}

static uint128
magnitude(int128 units)
{
	return units < 0 ? -(uint128)units : (uint128)units;
}

static bool
take_minus(struct bytes *text)
{
	const bool minus = text->size > 0 && text->data[0] == '-';

	if (minus || (text->size > 0 && text->data[0] == '+'))
		*text = bytes_after(*text, 1);
	return minus;
}

static bool
apply_exponent(struct decimal *number, struct bytes text)
{
	const bool minus = take_minus(&text);
	int32_t exponent = 0;

	if (text.size == 0 || text.size > 3)
		return false;
	for (size_t i = 0; i < text.size; i++) {
		if (!is_digit(text.data[i]))
			return false;
		exponent = exponent * 10 + (text.data[i] - '0');
	}
	number->scale += minus ? exponent : -exponent;
	return number->scale >= 0 || decimal_rescale(number, 0);
}

bool
decimal_parse(struct bytes text, struct decimal *number)
{
	const bool minus = take_minus(&text);
	size_t at = 0, point = SIZE_MAX, significant = 0;
	uint128 units = 0;

	for (; at < text.size; at++) {
		if (is_digit(text.data[at])) {
			units = units * 10 + (unsigned)(text.data[at] - '0');
			significant += units != 0;
			if (significant > DECIMAL_MOST_DIGITS)
				return false;
		} else if (text.data[at] == '.' && point == SIZE_MAX) {
			point = at;
		} else {
			break;
		}
	}
	if (at == (point != SIZE_MAX) || at > INT16_MAX)
		return false;
	number->units = minus ? -(int128)units : (int128)units;
	number->scale = point != SIZE_MAX ? (int32_t)(at - point - 1) : 0;
	if (at < text.size &&
	    ((text.data[at] | 0x20) != 'e' || !apply_exponent(number, bytes_after(text, at + 1))))
		return false;
	return number->scale <= DECIMAL_MOST_DIGITS;
}

char *
decimal_format_unsigned(char *to, uint64_t value)
{
	/* 1233 / 4096 is just above log10(2). */
	const int guess = ((64 - __builtin_clzll(value | 1)) * 1233) >> 12;
	const uint64_t threshold =
	    guess < 19 ? (uint64_t)powers_of_ten[guess] : (uint64_t)powers_of_ten[18] * 10;
	char *end = to + guess + ((value | 1) >= threshold);

	for (char *digit = end; digit > to; value /= 10)
		*--digit = (char)('0' + value % 10);
	return end;
}

char *
decimal_format(char *to, struct decimal number, int32_t digits)
{
	char reversed[DECIMAL_MOST_BYTES];
	uint128 wide = magnitude(number.units);
	int32_t count = 0, last = 0;

	if (number.units < 0)
		*to++ = '-';
	if (number.scale == 0 && wide <= UINT64_MAX)
		return decimal_format_unsigned(to, (uint64_t)wide);
	for (; wide > UINT64_MAX; wide /= 10)
		reversed[count++] = (char)('0' + (int)(wide % 10));
	for (uint64_t narrow = (uint64_t)wide; narrow > 0 || count <= number.scale; narrow /= 10)
		reversed[count++] = (char)('0' + narrow % 10);
	while (last < count && number.scale - last > digits && reversed[last] == '0')
		last++;
	while (count > last) {
		if (count == number.scale)
			*to++ = '.';
		*to++ = reversed[--count];
	}
	return to;
}

bool
decimal_rescale(struct decimal *number, int32_t scale)
{
	const int32_t shift = scale - number->scale;
	int128 units = number->units;

	if (shift == 0)
		return true;
	if (shift > DECIMAL_MOST_DIGITS || shift < -DECIMAL_MOST_DIGITS)
		return false;
	if (shift < 0) {
		const int128 divisor = power_of_ten(-shift);

		units = units / divisor - (units % divisor < 0);
	} else if (ckd_mul(&units, units, power_of_ten(shift))) {
		return false;
	}
	*number = (struct decimal){ units, scale };
	return true;
}

struct decimal
decimal_trim(struct decimal number, int32_t digits)
{
	/* Dividing 128 bits is a slow call. */
	for (; number.scale > digits && number.units != (int64_t)number.units &&
	    number.units % 10 == 0;
	    number.scale--)
		number.units /= 10;
	for (; number.scale > digits && number.units == (int64_t)number.units &&
	    (int64_t)number.units % 10 == 0;
	    number.scale--)
		number.units = (int64_t)number.units / 10;
	return number;
}

int
decimal_compare(struct decimal a, struct decimal b)
{
	/* The one that overflows on the way to a common scale is the farther from zero. */
	if (a.scale < b.scale && !decimal_rescale(&a, b.scale))
		return a.units < 0 ? -1 : 1;
	if (b.scale < a.scale && !decimal_rescale(&b, a.scale))
		return b.units < 0 ? 1 : -1;
	return (a.units > b.units) - (a.units < b.units);
}

bool
decimal_add_unaligned(struct decimal *sum, struct decimal term)
{
	const int32_t scale = MAX(sum->scale, term.scale);

	return decimal_rescale(sum, scale) && decimal_rescale(&term, scale) &&
	    !ckd_add(&sum->units, sum->units, term.units);
}

bool
decimal_multiply(struct decimal *product, struct decimal factor)
{
	product->scale += factor.scale;
	return product->scale <= DECIMAL_MOST_DIGITS &&
	    !ckd_mul(&product->units, product->units, factor.units);
}

struct decimal
decimal_divide(struct decimal dividend, uint64_t divisor)
{
	enum { PLACES = 6, SMALLEST_WITH_SIX_DIGITS = 100000 };
	const uint128 roomy = (uint128)power_of_ten(DECIMAL_MOST_DIGITS - 1);
	uint128 quotient = magnitude(dividend.units) / divisor;
	uint128 remainder = magnitude(dividend.units) % divisor;
	int32_t scale = dividend.scale;

	while (remainder != 0 && quotient < roomy && scale < DECIMAL_MOST_DIGITS &&
	    (scale < PLACES || quotient < SMALLEST_WITH_SIX_DIGITS)) {
		quotient = quotient * 10 + remainder * 10 / divisor;
		remainder = remainder * 10 % divisor;
		scale++;
	}
	bool round_up = remainder * 2 >= divisor;
	for (; scale > PLACES && quotient / 10 >= SMALLEST_WITH_SIX_DIGITS; scale--) {
		round_up = quotient % 10 >= 5;
		quotient /= 10;
	}
	quotient += round_up;
	return (struct decimal){ (int128)(dividend.units < 0 ? -quotient : quotient), scale };
}
