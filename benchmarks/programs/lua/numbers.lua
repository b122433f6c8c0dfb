-- Float and integer arithmetic in loops: a Julia set, a matrix product and a bitwise generator.
local function julia(size)
  local steps = 0
  for row = 1, size do
    for column = 1, size do
      local x, y, n = 3 * column / size - 1.5, 2 * row / size - 1, 0
      while n < 100 and x * x + y * y < 4 do
        x, y, n = x * x - y * y - 0.8, 2 * x * y + 0.156, n + 1
      end
      steps = steps + n
    end
  end
  return steps
end

local function trace_of_square(size)
  local a, product, trace = {}, {}, 0
  for i = 1, size do
    a[i] = {}
    for j = 1, size do a[i][j] = (i * j % 17) / 8 end
  end
  for i = 1, size do
    local from, row = a[i], {}
    for j = 1, size do
      local total = 0
      for k = 1, size do total = total + from[k] * a[k][j] end
      row[j] = total
    end
    product[i] = row
    trace = trace + row[i]
  end
  return trace
end

local function xorshift(count)
  local state, total = 12345, 0
  for _ = 1, count do
    state = state ~ (state << 13)
    state = state ~ (state >> 7)
    state = state ~ (state << 17)
    total = total + state // 1000 % 7
  end
  return total
end

print(julia(370), trace_of_square(205), xorshift(2200000))
