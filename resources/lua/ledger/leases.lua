-- Held units belong to a holder, and count only while that holder is on the roster. A replica
-- renews its one entry there, however much it holds. It becomes a new holder to declare its
-- holdings afresh.

---The caller's.
---@type number
local holder

---@type table<number, boolean>
local isAlive = {}

---@type Algorithm
local Held = {
  read = function(account, text, position)
    local holdings, used = {}, 0
    for at = position, #text, 16 do
      local owner, amount = unpackAt('<dd', text, at)
      if isAlive[owner] then holdings[owner], used = amount, used + amount end
    end
    account.detail, account.used = holdings, used
  end,

  write = function(account)
    local text = ''
    for owner, amount in pairs(account.detail or {}) do
      if amount > 0 then text = text .. pack('<dd', owner, amount) end
    end
    return text
  end,

  advance = function() end,

  waitFor = function() return 0 end,

  taken = function(account, amount)
    local holdings = account.detail or {}
    account.detail, holdings[holder] = holdings, (holdings[holder] or 0) + amount
  end,

  refund = function(account, amount)
    local held = account.detail and account.detail[holder]
    if not held then return end
    if amount > held then amount = held end
    account.detail[holder], account.used = held - amount, account.used - amount
  end,
}

local ALONE, FENCED = 1, 2

---How many of the other replicas were last heard to have these stances.
local othersAlone, othersFenced = 0, 0

---Drops the replicas whose lease is over, and renews the caller's; a lease of 0 ends it.
---@param roster string for each replica its session, holder, stance and the end of its lease
---@param session number
---@param stance number
---@param lease number
---@return string roster, number replicas, boolean wasListed
local function renewLease(roster, session, stance, lease)
  local entries, wasListed = {}, false
  for at = 1, #roster, 32 do
    local otherSession, otherHolder, otherStance, leasedUntil = unpackAt('<dddd', roster, at)
    if otherSession == session then
      wasListed = true
    elseif leasedUntil > now then
      isAlive[otherHolder] = true
      entries[#entries + 1] = roster:sub(at, at + 31)
      if otherStance == ALONE then othersAlone = othersAlone + 1 end
      if otherStance == FENCED then othersFenced = othersFenced + 1 end
    end
  end
  if lease > 0 then
    isAlive[holder] = true
    entries[#entries + 1] = pack('<dddd', session, holder, stance, now + lease)
  end
  return table.concat(entries), #entries, wasListed
end

-- Left alone, a busy replica would retake each slot in the batch that frees it. So one whose queue
-- lacks something takes a turn, and what the turns before it need is kept from it.

---@class Turn
---@field holder number
---@field need number
---@field askedAt number

---Whether any account of this batch has one.
local hasTurns = false

---A few of the replicas' polls.
local TURN_LIFE = 80e3

---@param turns Turn[]
---@return number needAhead, number place the caller's, or the one that it would get
local function findTurn(turns)
  local ahead = 0
  for place, turn in ipairs(turns) do
    if turn.holder == holder then return ahead, place end
    ahead = ahead + turn.need
  end
  return ahead, #turns + 1
end

---@param account Account
---@param need number
local function awaitTurn(account, need)
  local turns = account.turns or {}
  turns[select(2, findTurn(turns))] = { holder = holder, need = need, askedAt = now }
  account.turns, account.changed, hasTurns = turns, true, true
end

---@param account Account
local function endTurn(account)
  local turns = account.turns
  local _, place = findTurn(turns)
  if turns[place] then table.remove(turns, place) end
  if #turns == 0 then account.turns = nil end
end
