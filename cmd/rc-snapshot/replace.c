/* Replacing files so that a reader, or the next boot, finds either the old one or the new. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rc-snapshot/snapshot.h"

static bool failed_on(const struct replacement *file, struct rc_error *err)
{
	return rc_fail_at(err, rc_whole_file(file->path), "%s", strerror(errno));
}

/* Whoever could read the old file can read the new one, and nobody else. */
static bool give_access(int fd, const struct stat *old)
{
	mode_t mask = umask(0);

	umask(mask);
	if (!old)
		return fchmod(fd, 0666 & ~mask) == 0;

	bool same_group = fchown(fd, old->st_uid, old->st_gid) == 0 ||
			  fchown(fd, (uid_t)-1, old->st_gid) == 0;
	mode_t others = old->st_mode & S_IRWXO;
	return fchmod(fd, (old->st_mode & S_IRWXU) |
				  (same_group ? old->st_mode & S_IRWXG : others << 3) | others) ==
	       0;
}

static bool write_draft(struct rc_arena *arena, struct replacement *file, struct rc_error *err)
{
	char target[PATH_MAX];
	struct stat old;
	bool exists = stat(file->path, &old) == 0;

	if (exists && !S_ISREG(old.st_mode))
		return rc_fail_at(err, rc_whole_file(file->path),
				  "is not a regular file (for the standard output, give -)");
	if (realpath(file->path, target)) /* a link stays a link */
		file->path = rc_copy(arena, target, strlen(target));

	char *draft = rc_format(arena, "%s.XXXXXX", file->path);
	int fd = mkstemp(draft);
	if (fd < 0)
		return failed_on(file, err);
	file->draft = draft;

	bool ok = (give_access(fd, exists ? &old : NULL) &&
		   rc_write_all(fd, file->text, strlen(file->text)) && fsync(fd) == 0) ||
		  failed_on(file, err);
	return (close(fd) == 0 || failed_on(file, err)) && ok;
}

bool replace_files(struct rc_arena *arena, struct replacement *files, size_t count,
		   struct rc_error *err)
{
	bool ok = true;

	for (size_t i = 0; ok && i < count; i++)
		ok = write_draft(arena, &files[i], err);
	for (size_t i = 0; i < count && files[i].draft; i++) {
		ok = ok &&
		     (rename(files[i].draft, files[i].path) == 0 || failed_on(&files[i], err));
		if (!ok)
			unlink(files[i].draft);
	}
	return ok;
}
