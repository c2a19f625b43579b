/* Jobs that differ, for one queue statement.  See RC_OWN_VALUE. */
#include "core/units.h"
#include "rc-to-classad/job.h"

struct table {
	struct rc_map columns;
	struct rc_list names;
	const char ***values; /* for each column, that of each row or NULL */
};

static bool fill_row(struct rc_arena *arena, struct table *table, struct rc_list lines, size_t row,
		     size_t rows, struct rc_error *err)
{
	const char *name, *value;

	for (size_t i = 0;
	     i < lines.len && rc_submit_split(arena, lines.items[i].text, &name, &value); i++) {
		size_t column = rc_map_add(arena, &table->columns, name);

		if (column == table->names.len) {
			if ((column + 1) * rows > RC_MAX_OWN_VALUES)
				return rc_refuse(err, "the jobs have more than %d lines in all",
						 RC_MAX_OWN_VALUES);
			table->values =
				rc_grow(arena, table->values, column, sizeof *table->values);
			table->values[column] = rc_alloc(arena, rows, sizeof **table->values);
			rc_list_add(arena, &table->names, name, 0);
		}
		table->values[column][row] = value;
	}
	return true;
}

static bool are_alike(const char *const *values, size_t count)
{
	for (size_t row = 0; row < count; row++)
		if (!values[row] || strcmp(values[row], values[0]) != 0)
			return false;
	return true;
}

bool add_rows(const struct job *job, const struct rc_list *rows, size_t count,
	      struct rc_list *lines, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	struct table table = { 0 };
	struct rc_list own = { 0 }; /* the columns that differ */

	for (size_t row = 0; row < count; row++)
		if (!fill_row(arena, &table, rows[row], row, count, err))
			return false;
	for (size_t column = 0; column < table.names.len; column++) {
		const char *name = table.names.items[column].text;
		bool alike = are_alike(table.values[column], count);

		add_line(job, lines, name,
			 alike ? table.values[column][0] : rc_format(arena, RC_OWN_VALUE, name));
		if (!alike)
			rc_list_add(arena, &own, name, (int64_t)column);
	}
	for (size_t row = 0; row < count; row++)
		for (size_t i = 0; i < own.len; i++)
			if (table.values[own.items[i].number][row])
				add_line(job, lines,
					 rc_format(arena, RC_OWN_PREFIX "%zu.%s", row,
						   own.items[i].text),
					 table.values[own.items[i].number][row]);
	return true;
}
