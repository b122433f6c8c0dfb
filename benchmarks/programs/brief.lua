-- A little of everything in the virtual machine, short enough to run under a simulator.
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local Point = {}
Point.__index = Point
function Point:length() return self.x * self.x + self.y * self.y end

local total, state, real = fibonacci(17), 1, 0.5
local list, sparse = {}, {}
for i = 1, 4000 do
  state = (state * 1103515245 + 12345) % 2147483648
  list[i] = state // 65536
  sparse[state % 5000] = i
  real = real * 0.75 + list[i] / 3
  if i % 8 == 0 then total = total + setmetatable({ x = i, y = state & 255 }, Point):length() end
end
for i = 2, 150 do
  local item, j = list[i], i - 1
  while j > 0 and list[j] > item do list[j + 1], j = list[j], j - 1 end
  list[j + 1] = item
end
for key, value in pairs(sparse) do total = total + (key ~ value) + list[value] end
print(total, real)
