/* Words as #SBATCH lines, alone or in place of a script's own. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include "core/buffer.h"

/* No word may hold a newline. */
void put_directives(struct rc_buf *out, const struct rc_buf *words);

/*
 * The script must begin with "#!".  Its CRLF line breaks, which sbatch refuses, become LF.
 * The commands go before its first.
 */
void put_script(struct rc_buf *out, const char *script, const struct rc_buf *words,
		const char *commands);

#endif
