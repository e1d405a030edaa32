-- The ledger's script is the files of this folder, joined in the order that
-- core/redis/CMakeLists.txt gives. The algorithms equal those of core/limits to the integer and the
-- microsecond, and the differential test holds them to that. Every number is a whole one below
-- 2^53.

local floor, min, max = math.floor, math.min, math.max
local pack, unpackAt = struct.pack, struct.unpack

local MAX_USED = 4e15
local LONGEST_WAIT = 3650 * 86400e6

---The instant of this batch, in microseconds.
---@type number
local now

---Two parts of 26 bits, whose products with other such parts are exact.
---@param x number
local function halves(x)
  local spread = x * 134217729
  local high = spread - (spread - x)
  return high, x - high
end

---`a * b` as a double, and what the rounding left out (Dekker's product).
---@param a number
---@param b number
local function exactProduct(a, b)
  local product = a * b
  local aHigh, aLow = halves(a)
  local bHigh, bLow = halves(b)
  return product, aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow
end

---`(a * b + c) / d`, exact while the quotient is below 2^52, which every amount and wait is.
---@type fun(a: number, b: number, c: number, d: number): quotient: number, remainder: number
local function mulDiv(a, b, c, d)
  local product = a * b
  if product < 2 ^ 52 then
    local remainder = (product + c) % d
    return (product + c - remainder) / d, remainder
  end
  local guess = floor(product / d)
  if guess >= 2 ^ 52 then return guess, 0 end
  local _, lost = exactProduct(a, b)
  local covered, coveredLost = exactProduct(guess, d)
  local rest = (product - covered) + (lost - coveredLost) + c
  local remainder = rest % d
  return guess + (rest - remainder) / d, remainder
end
