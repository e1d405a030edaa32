---Entries are decoded only when they are looked at, so a long log costs little more than its copy.
---@class Log
---@field text string the stored value
---@field base number entry `i` lies at `base + i * ENTRY_BYTES`
---@field first number
---@field last number
---@field edited table<number, number[]> the instant and amount of entries that differ from `text`

local ENTRY_BYTES = 16
local EXACT_ENTRIES = 4096

---@type fun(log: Log, i: number): at: number, amount: number
local function entryOf(log, i)
  local entry = log.edited[i]
  if entry then return entry[1], entry[2] end
  return unpackAt('<dd', log.text, log.base + i * ENTRY_BYTES)
end

---@type fun(account: Account, text: string, position: number): Log
local function readLog(account, text, position)
  local stored = (#text + 1 - position) / ENTRY_BYTES
  account.detail = {
    text = text, base = position - ENTRY_BYTES, first = 1, last = stored, edited = {},
  }
  return account.detail
end

---@type Algorithm
local SlidingLog = {
  read = readLog,

  write = function(account)
    local log = account.detail
    if not log then return '' end
    local order = {}
    for i in pairs(log.edited) do
      if i >= log.first and i <= log.last then order[#order + 1] = i end
    end
    if #order > 1 then table.sort(order) end

    local parts, from, text, base = {}, log.first, log.text, log.base
    for n, i in ipairs(order) do
      parts[2 * n - 1] = text:sub(base + from * ENTRY_BYTES, base + i * ENTRY_BYTES - 1)
      parts[2 * n] = pack('<dd', entryOf(log, i))
      from = i + 1
    end
    parts[#parts + 1] = text:sub(base + from * ENTRY_BYTES, base + (log.last + 1) * ENTRY_BYTES - 1)
    return table.concat(parts)
  end,

  advance = function(account, to)
    account.at = to
    local log = account.detail
    while log and log.first <= log.last do
      local at, amount = entryOf(log, log.first)
      if at + account.quota.period > to then return end
      account.used = account.used - amount
      account.refundableFrom = max(account.refundableFrom, at + 1)
      log.first = log.first + 1
    end
  end,

  waitFor = function(account, room)
    local log = account.detail
    local i = room == 0 and log.last or log.first
    local at, amount = entryOf(log, i)
    local left = account.used - amount
    while room > 0 and left > room do
      i = i + 1
      at, amount = entryOf(log, i)
      left = left - amount
    end
    return at + account.quota.period - now
  end,

  taken = function(account, amount, at)
    local log = account.detail or readLog(account, '', 1)
    local entries = log.last - log.first + 1
    if entries >= EXACT_ENTRIES then
      local step = floor(account.quota.period / EXACT_ENTRIES) + 1
      at = at + (step - at % step) % step
    end
    if entries > 0 then
      local lastAt, lastAmount = entryOf(log, log.last)
      if lastAt >= at then
        log.edited[log.last] = { lastAt, lastAmount + amount }
        return
      end
    end
    log.last = log.last + 1
    log.edited[log.last] = { at, amount }
  end,

  refund = function(account, amount, takenAt)
    local log = account.detail
    if not log then return end
    local low, high = log.first, log.last + 1
    while low < high do
      local middle = floor((low + high) / 2)
      if entryOf(log, middle) < takenAt then low = middle + 1 else high = middle end
    end
    if low > log.last then return end
    local at, charged = entryOf(log, low)
    amount = min(amount, charged)
    log.edited[low] = { at, charged - amount }
    account.used = account.used - amount
    while log.first <= log.last and select(2, entryOf(log, log.last)) == 0 do
      log.last = log.last - 1
    end
  end,
}
