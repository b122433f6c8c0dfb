-- Sorting, hashing, iteration, and arrays that grow and shrink.
local state = 11

local function random(limit)
  state = (state * 1103515245 + 12345) % 2147483648
  return state // 256 % limit + 1
end

local total = 0
for _ = 1, 5 do
  local numbers, records, sparse, queue = {}, {}, {}, {}
  for i = 1, 20000 do
    numbers[i] = random(1000000)
    records[#records + 1] = { id = i, score = random(5000) }
  end
  table.sort(numbers)
  table.sort(records, function(a, b)
    if a.score ~= b.score then return a.score > b.score end
    return a.id < b.id
  end)

  for rank, record in ipairs(records) do
    sparse[numbers[rank]] = record.id
    table.insert(queue, record.score)
    if #queue > 20 then total = total + table.remove(queue, 1) * rank end
  end
  for _ = 1, 100000 do
    local key = random(1000000)
    sparse[key] = not sparse[key] and key or nil
  end
  for key, value in pairs(sparse) do total = total + (key ~ value) end
end
print(total)
