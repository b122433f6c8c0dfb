/* Loads an in-memory database, indexes it, and runs joins, sorts, windows and updates. */
#include "../common.h"
#include "sqlite3.h"

static const char *const queries[] = {
    "CREATE INDEX by_customer ON orders(customer, day)",
    "CREATE INDEX by_name ON customers(name COLLATE NOCASE)",
    "SELECT city, count(*), sum(cents), round(avg(weight), 6) FROM orders"
    " JOIN customers ON customers.id = customer GROUP BY city ORDER BY 3 DESC",
    "SELECT note, cents FROM orders WHERE note LIKE '%7a%' ORDER BY note, id LIMIT 500",
    "SELECT max(running) FROM (SELECT sum(cents) OVER (PARTITION BY customer ORDER BY day, id)"
    " AS running FROM orders WHERE id % 2)",
    "WITH RECURSIVE walk(n, x) AS (SELECT 0, 1 UNION ALL SELECT n + 1, (x * 48271) % 2147483647"
    " FROM walk WHERE n < 200000) SELECT sum(x % 1000), count(DISTINCT x % 5000) FROM walk",
    "UPDATE orders SET cents = cents * 3 / 2, note = upper(note) || printf('%.2f', weight) WHERE day % 5 = 0",
    "DELETE FROM orders WHERE customer IN (SELECT id FROM customers WHERE city % 7 = 3)",
    "SELECT json_group_array(json_object('n', name, 'd', date(city * 86400, 'unixepoch'))) ->> '$[99]'"
    " FROM customers",
    "SELECT count(*), sum(length(note)) FROM orders a"
    " WHERE EXISTS (SELECT 1 FROM orders b WHERE b.customer = a.customer AND b.day = a.day + 1)",
    "PRAGMA integrity_check",
};

static int record_row(void *unused, int count, char **values, char **names) {
    for (int i = 0; i < count; i++)
        for (const char *c = values[i] ? values[i] : ""; *c; c++) record(*c);
    return 0;
}

static void execute(sqlite3 *db, const char *sql) {
    int status = sqlite3_exec(db, sql, record_row, NULL, NULL);
    require(status == SQLITE_OK, sqlite3_errmsg(db));
}

int main(void) {
    enum { CUSTOMERS = 5000 };
    sqlite3 *db;
    sqlite3_stmt *insert;
    char text[100];
    require(sqlite3_open(":memory:", &db) == SQLITE_OK, "cannot open a database");
    execute(db, "CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, city INT);"
                "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INT, day INT, cents INT,"
                " weight REAL, note TEXT); BEGIN");
    for (int i = 0; i < CUSTOMERS; i++) {
        unsigned name = random_bits();
        sprintf(text, "INSERT INTO customers VALUES(%d, 'c%x', %d)", i, name, random_below(200));
        execute(db, text);
    }
    sqlite3_prepare_v2(db, "INSERT INTO orders VALUES(NULL, ?, ?, ?, ?, ?)", -1, &insert, NULL);
    for (int i = 0; i < SCALED(150000); i++) {
        sqlite3_bind_int(insert, 1, random_below(CUSTOMERS));
        sqlite3_bind_int(insert, 2, random_below(1000));
        sqlite3_bind_int(insert, 3, random_below(100000));
        sqlite3_bind_double(insert, 4, random_between(0, 50));
        sqlite3_bind_text(insert, 5, text, sprintf(text, "note %x", random_bits()), SQLITE_TRANSIENT);
        require(sqlite3_step(insert) == SQLITE_DONE, "cannot insert");
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    execute(db, "COMMIT");
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) execute(db, queries[i]);
    sqlite3_close(db);
    return report();
}
