// SPDX-License-Identifier: GPL-2.0-or-later
/* SQLite indexes the lines of standard input. With SLOWER, it also matches them with a glob. */
#include <sqlite3.h>
#include <stdio.h>

#ifndef SLOWER
#define SLOWER 0
#endif

int main(void)
{
	sqlite3_stmt *insert;
	char line[4096];
	sqlite3 *db;

	if (sqlite3_open(":memory:", &db) ||
	    sqlite3_exec(db, "create table t(line); create index i on t(line); begin", NULL, NULL,
			 NULL) ||
	    sqlite3_prepare_v2(db, "insert into t values(?)", -1, &insert, NULL))
		return 1;
	for (int owed = 0; fgets(line, sizeof(line), stdin); owed += SLOWER) {
		for (; owed >= 100; owed -= 100)
			sqlite3_strglob("*?[0-9]?;", line);
		if (sqlite3_bind_text(insert, 1, line, -1, SQLITE_TRANSIENT) ||
		    sqlite3_step(insert) != SQLITE_DONE || sqlite3_reset(insert))
			return 1;
	}
	return sqlite3_exec(db, "commit; select count(*) from t group by substr(line, 5, 9)", NULL,
			    NULL, NULL);
}
