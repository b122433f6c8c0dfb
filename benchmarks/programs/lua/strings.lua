-- Building, formatting, searching and rewriting text.
local syllables = { "ka", "lo", "mi", "ren", "tu", "sha", "vo", "n", "el", "dra" }
local state = 7

local function random(limit)
  state = (state * 1103515245 + 12345) % 2147483648
  return state // 65536 % limit + 1
end

local function word()
  local text = ""
  for _ = 1, random(4) do text = text .. syllables[random(#syllables)] end
  return text
end

local total = 0
for _ = 1, 27 do
  local lines = {}
  for i = 1, 2000 do
    lines[i] = string.format("%s=%d; %s %s (%s)", word(), random(9999), word(), word(), word())
  end
  local text = table.concat(lines, "\n")

  local counts = {}
  for name in text:gmatch("%a+") do counts[name] = (counts[name] or 0) + 1 end
  for name, number in text:gmatch("(%a+)=(%d+)") do
    total = total + counts[name] * tonumber(number)
  end
  local rewritten = text:gsub("%b()", string.upper):gsub("(%a+) (%a+)", "%2 %1")
  for i = 1, #rewritten, 3 do total = (total * 31 + rewritten:byte(i)) % 1000000007 end
end
print(total)
