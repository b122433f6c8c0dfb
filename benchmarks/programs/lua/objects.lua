-- Short-lived objects with methods and operators, and trees that keep the collector busy.
local Point = {}
Point.__index = Point

local function point(x, y) return setmetatable({ x = x, y = y }, Point) end
function Point.__add(a, b) return point(a.x + b.x, a.y + b.y) end
function Point:turned() return point(-self.y, self.x) end
function Point:distance() return math.abs(self.x) + math.abs(self.y) end

local function grow(depth)
  if depth == 0 then return { weight = 1 } end
  return { weight = depth, left = grow(depth - 1), right = grow(depth - 1) }
end

local function weigh(tree)
  return tree and tree.weight + weigh(tree.left) + weigh(tree.right) or 0
end

local kept, total = grow(14), 0
local position, heading = point(0, 0), point(1, 0)
for step = 1, 500000 do
  if step * step % 7 < 2 then heading = heading:turned() end
  position = position + heading
  total = total + position:distance()
  if step % 2000 == 0 then total = total + weigh(grow(10)) end
end
print(total + weigh(kept))
