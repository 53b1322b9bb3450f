// SPDX-License-Identifier: GPL-2.0-only
/* Every copy is made in one area and, by memmove(), in its twin. The two must stay equal. */
#include "base/copy.h"

#include "kernels.h"

#define AREA (64UL << 10)
#define MARGIN 256

static char *area, *twin, *noise;

static bool twins_agree(size_t start, size_t bytes)
{
	size_t from = start > MARGIN ? start - MARGIN : 0;
	size_t to = start + bytes + MARGIN < AREA ? start + bytes + MARGIN : AREA;
	bool equal = !memcmp(area + from, twin + from, to - from);

	memcpy(area + from, noise + from, to - from);
	memcpy(twin + from, noise + from, to - from);
	return equal;
}

static bool copies_like_memmove(size_t dst, size_t src, size_t bytes)
{
	copy_bytes(area + dst, area + src, bytes);
	memmove(twin + dst, twin + src, bytes);
	if (twins_agree(dst, bytes))
		return true;
	ksft_print_msg("%zu bytes from offset %zu to %zu\n", bytes, src, dst);
	return false;
}

static bool short_sizes_at_both_guards(void)
{
	copy_bytes(NULL, NULL, 0);
	for (size_t bytes = 0; bytes <= 1100; bytes++)
		if (!copies_like_memmove(0, AREA - bytes, bytes) ||
		    !copies_like_memmove(AREA - bytes, 0, bytes))
			return false;
	return true;
}

static bool every_overlap(void)
{
	for (size_t bytes = 1; bytes <= 700; bytes += 1 + bytes / 64) {
		size_t src = 1000 + random_below(64);

		for (size_t shift = 0; shift <= bytes; shift += 1 + shift / 64)
			if (!copies_like_memmove(src + shift, src, bytes) ||
			    !copies_like_memmove(src - shift, src, bytes))
				return false;
	}
	return true;
}

static bool random_copies(void)
{
	for (int i = 0; i < 3000; i++) {
		size_t bytes = random_below(2UL << random_below(15));

		if (!copies_like_memmove(random_below(AREA - bytes), random_below(AREA - bytes),
					 bytes))
			return false;
	}
	return true;
}

static bool streaming_copies(void)
{
	size_t real = cpu.last_level_bytes;
	bool right;

	cpu.last_level_bytes = 128;
	right = copy_streams(128) && short_sizes_at_both_guards() && random_copies();
	cpu.last_level_bytes = real;
	return right;
}

static bool random_rows(void)
{
	for (int i = 0; i < 4000; i++) {
		size_t width = i % 2 ? 1UL << random_below(5) : random_below(300);
		size_t dst_pitch = width * (1 + random_below(2)) + random_below(8) / 7;
		size_t src_pitch = width * (1 + random_below(2)) + random_below(8) / 7;
		size_t rows = random_below(width > 16 ? 40 : 300);
		size_t dst_span = rows ? (rows - 1) * dst_pitch + width : 0;
		size_t src_span = rows ? (rows - 1) * src_pitch + width : 0;
		/* In turn: against a guard at either end, and overlapping. */
		size_t dst = i % 3 == 0 ? AREA - dst_span : random_below(200);
		size_t src = i % 3 == 1 ? AREA - src_span : random_below(200);

		copy_rows(area + dst, area + src, dst_pitch, src_pitch, width, rows);
		for (size_t row = 0; row < rows; row++)
			memmove(twin + dst + row * dst_pitch, twin + src + row * src_pitch, width);
		if (!twins_agree(dst, dst_span)) {
			ksft_print_msg("%zu rows of %zu from %zu (pitch %zu) to %zu (pitch %zu)\n",
				       rows, width, src, src_pitch, dst, dst_pitch);
			return false;
		}
	}
	return true;
}

int main(void)
{
	static const struct property properties[] = {
		{ "short sizes at both guards", short_sizes_at_both_guards },
		{ "overlap in both directions", every_overlap },
		{ "random sizes and places", random_copies },
		{ "streaming stores", streaming_copies },
		{ "rows", random_rows },
	};

	area = map_between_guards(AREA);
	twin = map_between_guards(AREA);
	noise = map_between_guards(AREA);
	for (size_t i = 0; i < AREA; i++)
		area[i] = twin[i] = noise[i] = (char)random_below(256);
	test_on_both_paths(properties, ARRAY_SIZE(properties));
}
