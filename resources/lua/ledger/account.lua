---@type Algorithm[]
local ALGORITHMS = { [0] = TokenBucket, SlidingLog, SlidingCounter, Calendar, Held }

---@type fun(...: number): Quota
local function newQuota(code, amount, period, size, changedAt, maxSubjects)
  return {
    code = code, algorithm = ALGORITHMS[code], amount = amount, period = period, size = size,
    changedAt = changedAt, maxSubjects = maxSubjects,
  }
end

---@type fun(quota: Quota, at: number): Account
local function newAccount(quota, at)
  local account = {
    quota = quota, used = 0, extra = 0, fading = 0, at = 0, refundableFrom = 0, changed = false,
  }
  quota.algorithm.advance(account, at)
  return account
end

---@type fun(account: Account, need: number): number
local function waitFor(account, need)
  local quota = account.quota
  local room = quota.size - need
  if room < 0 then return LONGEST_WAIT end
  if account.used + account.fading <= room then return 0 end
  return quota.algorithm.waitFor(account, room)
end

---@type fun(account: Account, amount: number, at: number)
local function take(account, amount, at)
  local used, algorithm = account.used, account.quota.algorithm
  if used + amount > MAX_USED and algorithm ~= Held then amount = MAX_USED - used end
  if amount <= 0 then return end
  if used == 0 and account.fading == 0 then account.refundableFrom = at end
  account.used, account.changed = used + amount, true
  if algorithm.taken then algorithm.taken(account, amount, at) end
  if at > account.at then account.at = at end
end

---@type fun(account: Account, amount: number, takenAt: number)
local function refund(account, amount, takenAt)
  local algorithm = account.quota.algorithm
  if takenAt < account.refundableFrom and algorithm ~= Held then return end
  algorithm.refund(account, amount, takenAt)
  account.changed = true
  if now > account.at then account.at = now end
end

---The account under `quota` from the time of the change, keeping what was used.
---@type fun(account: Account, quota: Quota): Account
local function change(account, quota)
  local old, when = account.quota, max(min(quota.changedAt, now), account.at)
  old.algorithm.advance(account, when)
  if quota.code == old.code and (quota.period == old.period or quota.algorithm == SlidingLog) then
    account.quota, account.changed = quota, true
    return account
  end
  local carried = newAccount(quota, when)
  take(carried, account.used + account.fading, when)
  carried.refundableFrom, carried.changed = account.refundableFrom, true
  return carried
end

-- A stored account: its quota, its numbers, how many turns follow, those, and the algorithm's
-- detail.
local LAYOUT = '<BdddddddH'

---Brought up to now.
---@param text string
---@param quota Quota? left out, it stays under the one that it was stored with
---@return Account
local function readAccount(text, quota)
  local code, amount, period, size, used, extra, at, refundableFrom, turns, position =
    unpackAt(LAYOUT, text)
  local isCurrent = quota and code == quota.code and amount == quota.amount
    and period == quota.period and size == quota.size
  local account = {
    quota = isCurrent and quota or newQuota(code, amount, period, size),
    used = used, extra = extra, fading = 0, at = at,
    refundableFrom = refundableFrom, changed = false,
  }
  for _ = 1, turns do
    local turn = {}
    turn.holder, turn.need, turn.askedAt, position = unpackAt('<ddd', text, position)
    if turn.askedAt + TURN_LIFE > now then
      account.turns, hasTurns = account.turns or {}, true
      table.insert(account.turns, turn)
    end
  end
  local algorithm = account.quota.algorithm
  if algorithm.read then algorithm.read(account, text, position) end
  if quota and not isCurrent then
    account, algorithm = change(account, quota), quota.algorithm
    at = account.at
  end
  algorithm.advance(account, now > at and now or at)
  return account
end

---@param account Account
---@return string text, number life no less than the time until it is whole
local function writeAccount(account)
  local quota, turns, used = account.quota, account.turns, account.used
  local amount, period, algorithm = quota.amount, quota.period, quota.algorithm
  local text = pack(LAYOUT, quota.code, amount, period, quota.size, used, account.extra, account.at,
    account.refundableFrom, turns and #turns or 0)
  if turns then
    for _, turn in ipairs(turns) do
      text = text .. pack('<ddd', turn.holder, turn.need, turn.askedAt)
    end
  end
  if algorithm == TokenBucket then
    return text, amount > 0 and used / amount * period or LONGEST_WAIT
  end
  return algorithm.write and text .. algorithm.write(account) or text, 2 * period
end
