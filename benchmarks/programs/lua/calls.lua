-- Recursion, closures, varargs, protected calls and coroutines.
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function counter(step)
  local count = 0
  return function()
    count = count + step
    return count
  end
end

local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total
end

local function checked(n)
  if n % 10 == 0 then error(n) end
  return -n
end

local squares = coroutine.wrap(function()
  for n = 1, math.maxinteger do coroutine.yield(n * n % 1009) end
end)

local total = fibonacci(32)
for i = 1, 600000 do
  local next = counter(i)
  local _, result = pcall(checked, i)
  total = total + sum(next(), next(), result, squares())
end
print(total)
