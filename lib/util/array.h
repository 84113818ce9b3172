/* Arrays. One that grows is a pointer, which starts as NULL and is freed with free(), and a count. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h> /* MIN and MAX */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Adds a zeroed item and gives it, or NULL for lack of memory. Pointers to the other items become invalid. */
#define ARRAY_ADD(items, count)                                                                                    \
	((__typeof__((items)[0]) *)array_added(                                                                    \
		array_make_room(&(items), count, sizeof(*(items))) ? &(items)[(count)++] : NULL))

/* The same for a value that is at hand. Gives false for lack of memory. */
#define ARRAY_PUSH(items, count, value)                                                                            \
	(array_make_room(&(items), count, sizeof(*(items))) ? ((items)[(count)++] = (value), 1) : 0)

#define ARRAY_REMOVE(items, count, item)                                                                           \
	memmove(item, (item) + 1, (size_t)((items) + --(count) - (item)) * sizeof(*(items)))

/* qsort() takes no NULL, not even for an empty array. */
#define ARRAY_SORT(items, count, compare)                                                                          \
	((items) ? qsort(items, count, sizeof(__typeof__(*(items))), compare) : (void)0)

#define for_each_in(each, items, count)                                                                            \
	for (__typeof__((items)[0]) *(each) = (items); (each) && (each) < (items) + (count); (each)++)

/* For names, and for structs whose first member is a pointer to one. */
static inline int array_by_name(const void *one, const void *other)
{
	return strverscmp(*(const char *const *)one, *(const char *const *)other);
}

/* For texts, and for structs whose first member is one. */
static inline int array_by_text(const void *one, const void *other)
{
	return strverscmp(one, other);
}

static inline int array_by_int64(const void *one, const void *other)
{
	return COMPARE(*(const int64_t *)one, *(const int64_t *)other);
}

/* Keeps gcc from warning that an item's address is never NULL. */
static inline void *array_added(void *item)
{
	return item;
}

/* The array doubles whenever its count is a power of two, so its capacity need not be stored. */
static inline int array_make_room(void *pointer, size_t count, size_t size)
{
	char *items;

	memcpy((void *)&items, pointer, sizeof(items));
	if ((count & (count - 1)) == 0 && !(items = reallocarray(items, count ? 2 * count : 1, size)))
		return 0;
	memcpy(pointer, (void *)&items, sizeof(items));
	memset(items + count * size, 0, size);
	return 1;
}

/* How many items of a sorted array, from the first on, are equal by its qsort() function. */
static inline size_t run_length(const void *first, size_t count, size_t size,
				int (*compare)(const void *, const void *))
{
	size_t length = 1;

	while (length < count && compare(first, (const char *)first + length * size) == 0)
		length++;
	return length;
}

#define RUN_LENGTH(items, at, count, compare)                                                                      \
	run_length((items) + (at), (count) - (at), sizeof(__typeof__(*(items))), compare)

/* Visits each such run: `length` items, from the index `at` on. */
#define for_each_run(at, length, items, count, compare)                                                            \
	for (size_t at = 0, length; (at) < (count) && ((length) = RUN_LENGTH(items, at, count, compare));          \
	     (at) += (length))
