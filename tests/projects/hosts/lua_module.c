/* A module for Lua: it takes callbacks, and raises errors, which leave by longjmp. */
#include <lauxlib.h>
#include <lua.h>

static int sum_of(lua_State *state) {
    luaL_checktype(state, 1, LUA_TFUNCTION);
    lua_Integer count = luaL_checkinteger(state, 2);
    if (count < 0) return luaL_error(state, "%d is below %f", (int)count, 0.0);
    lua_Number sum = 0;
    for (lua_Integer i = 1; i <= count; i++) {
        lua_pushvalue(state, 1);
        lua_pushinteger(state, i);
        lua_call(state, 1, 1);
        sum += lua_tonumber(state, -1);
        lua_pop(state, 1);
    }
    lua_pushnumber(state, sum);
    return 1;
}

static int reverse(lua_State *state) {
    size_t length;
    const char *text = luaL_checklstring(state, 1, &length);
    luaL_Buffer buffer;
    luaL_buffinit(state, &buffer);
    while (length) luaL_addchar(&buffer, text[--length]);
    luaL_pushresult(&buffer);
    return 1;
}

int luaopen_series(lua_State *state) {
    static const luaL_Reg functions[] = {{"sum_of", sum_of}, {"reverse", reverse}, {0}};
    luaL_newlib(state, functions);
    return 1;
}
