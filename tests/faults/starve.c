/*
 * Preloaded, makes allocation number RC_STARVE fail.  With 0 none fails, and their number is left
 * in the file "allocations".  Counting starts after the loader's own work.
 */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t nmemb, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *ptr, size_t size) __asm__("__libc_realloc");

static long count, doomed;

__attribute__((constructor)) static void start(void)
{
	const char *given = getenv("RC_STARVE");

	count = 0;
	doomed = given ? strtol(given, NULL, 10) : 0;
}

__attribute__((destructor)) static void finish(void)
{
	long total = count;
	FILE *file = doomed ? NULL : fopen("allocations", "w");

	if (file) {
		fprintf(file, "%ld\n", total);
		fclose(file);
	}
}

static bool fails(void)
{
	if (++count != doomed)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : glibc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return fails() ? NULL : glibc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return fails() ? NULL : glibc_realloc(ptr, size);
}
