// SPDX-License-Identifier: GPL-2.0-or-later
/* The program that 'make demo' probes: it finds the longest Collatz chain, a block at a time. */
#include <stdio.h>

#define BLOCKS 8
#define BLOCK_SIZE 50000

struct chain {
	unsigned long start, steps;
};

void search_block(unsigned long first, struct chain *longest);

static __attribute__((noinline)) unsigned long count_steps(unsigned long n)
{
	unsigned long steps = 0;

	for (; n != 1; steps++)
		n = n % 2 ? 3 * n + 1 : n / 2;
	return steps;
}

__attribute__((noinline)) void search_block(unsigned long first, struct chain *longest)
{
	for (unsigned long n = first; n < first + BLOCK_SIZE; n++) {
		unsigned long steps = count_steps(n);

		if (steps > longest->steps)
			*longest = (struct chain){ n, steps };
	}
}

int main(void)
{
	struct chain longest = { 0 };

	for (unsigned long block = 0; block < BLOCKS; block++)
		search_block(1 + block * BLOCK_SIZE, &longest);
	printf("The longest chain starts at %lu and takes %lu steps.\n", longest.start,
	       longest.steps);
	return 0;
}
