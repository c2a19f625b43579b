/*
 * Preloaded, makes allocation number RC_STARVE fail.  With 0 none fails, and their number is left
 * in the file "allocations".  Counting starts after the loader's own work.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* Since 1.7, libjq allocates two small contexts past its own handler, and does not check them. */
static bool is_unchecked(const void *caller)
{
	Dl_info code;

	return dladdr(caller, &code) && strstr(code.dli_fname, "libjq") &&
	       !(code.dli_sname && strstr(code.dli_sname, "jv_mem_"));
}

static bool fails(const void *caller)
{
	if (++count != doomed || is_unchecked(caller))
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails(__builtin_return_address(0)) ? NULL : glibc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return fails(__builtin_return_address(0)) ? NULL : glibc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return fails(__builtin_return_address(0)) ? NULL : glibc_realloc(ptr, size);
}
