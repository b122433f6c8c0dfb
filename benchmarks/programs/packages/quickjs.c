/* JavaScript that uses calls, objects, strings, regular expressions, arrays and big integers. */
#include "../common.h"
#include "quickjs.h"

#define SCRIPT(...) #__VA_ARGS__

static const char script[] = SCRIPT(
    const out = [];
    let seed = 7;
    const random = n => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) % n;

    const fibonacci = n => n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    out.push(fibonacci(30));

    class Tree {
        constructor(depth) {
            this.left = depth ? new Tree(depth - 1) : null;
            this.right = depth ? new Tree(depth - 1) : null;
        }
        get size() { return 1 + (this.left ? this.left.size + this.right.size : 0); }
    }
    for (let i = 0; i < 6; i++) out.push(new Tree(14).size);

    const grid = new Float64Array(128 * 128).map(() => random(1000) / 7);
    for (let step = 0; step < 60; step++)
        for (let i = 129; i < grid.length - 129; i++)
            grid[i] = (grid[i - 1] + grid[i + 1] + grid[i - 128] + grid[i + 128]) / 4;
    out.push(grid.reduce((a, b) => a + b).toPrecision(15));

    const words = Array.from({length: 60000}, () => random(50000).toString(36) + "ab"[random(2)]);
    const counts = new Map();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    words.sort((a, b) => a.length - b.length || (a < b ? -1 : a > b ? 1 : 0));
    const text = words.join(" ");
    out.push(counts.size, text.replace(new RegExp("([a-f]+)([0-9])", "g"), "$2$1").toUpperCase().slice(9000, 9040));

    const rows = words.slice(0, 20000).map((name, id) => ({id, name, score: id / 8, tags: [id % 3, null]}));
    out.push(JSON.parse(JSON.stringify(rows)).filter(row => row.tags[0] == 1).length);

    function* squares(n) { for (let i = 0; i < n; i++) yield i * i; }
    let total = 0;
    for (const x of squares(300000)) try { if (x % 1001 == 0) throw x; total += x % 7; } catch (e) { total++; }

    let power = 1n;
    for (let i = 1n; i < 6000n; i++) power = power * (i | 1n) + i;
    out.push(total, power % (2n ** 127n - 1n), power.toString().length);
    out.join(",");
);

int main(void) {
    JSRuntime *runtime = JS_NewRuntime();
    JSContext *context = JS_NewContext(runtime);
    JSValue result = JS_Eval(context, script, sizeof script - 1, "workload", JS_EVAL_TYPE_GLOBAL);
    require(!JS_IsException(result), JS_ToCString(context, JS_GetException(context)));
    puts(JS_ToCString(context, result));
    return 0;
}
