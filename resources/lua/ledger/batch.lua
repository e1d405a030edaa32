-- Applies one replica's batch, once, however often it is sent. core/redis/ledger/batch.cpp writes
-- the arguments and reads the reply.
--
--   ARGV[1]    doubles: the header, the quotas, each account's quota, then the postings
--   ARGV[2]    a scan's cursor
--   ARGV[3...] field names: the head, the session, then the accounts

local RESERVE, DISPATCH, CHARGE, REFUND, RESUME = 0, 1, 2, 3, 4
local REFUSE, QUEUE = 0, 1
local REFUSED, PASSED, DISPATCHED = 0, 1, 2
local APPLIED, LAPSED, FORGOTTEN = 0, 1, 2
local MOVED = -1

---The hash outlives its last balance and lease by one to two times this.
local SPARE_LIFE = 60e6

local input = { unpackAt('<' .. ('d'):rep(#ARGV[1] / 8), ARGV[1]) }
local inputEnd = #input - 1
local session, number, isJoining, stance, lease, scanCount, quotaCount
session, number, isJoining, holder, stance, lease, now, scanCount, quotaCount = unpack(input, 1, 9)

---The reply's doubles, after a header of six.
local output, written = { 0, 0, 0, 0, 0, 0 }, 6

---The accounts of the reservation in hand, by how far into it their line begins.
---@type table<number, Account>
local lineAccounts = {}

---Writes what each line had, its wait if it did not fit, the outcome, and each line's time until
---whole. Most of a batch's time is spent here, so a token bucket is served without a call: in place
---of its time goes its part of a token, from which the caller works that out.
---@type fun(first: number, last: number, mayDispatch: boolean)
local function reserve(first, last, mayDispatch)
  local input, output, accounts, lineAccounts = input, output, accounts, lineAccounts
  local outcome, n, allFit = mayDispatch and DISPATCHED or PASSED, written, true
  for at = first, last, 3 do
    local account = accounts[input[at]] or open(input[at])
    local had, ahead = account.quota.size - account.used - account.fading, 0
    if hasTurns and account.turns and input[at + 1] == QUEUE then
      ahead = findTurn(account.turns)
    end
    n = n + 1
    output[n], lineAccounts[at + 1 - first] = had - ahead, account
    if had - ahead < input[at + 2] then
      local role, need = input[at + 1], input[at + 2]
      n, allFit = n + 1, false
      output[n] = waitFor(account, max(need, min(need + ahead, account.quota.size)))
      if role == REFUSE then outcome = REFUSED end
      if role == QUEUE and outcome == DISPATCHED then outcome = PASSED end
    end
  end

  local hadAt, takesAll = written + 1, allFit and mayDispatch and not hasTurns
  n = n + 1
  output[n] = outcome
  for at = first, last, 3 do
    local account, need, takes = lineAccounts[at + 1 - first], input[at + 2], takesAll
    if not takesAll then
      local queues, fits = input[at + 1] == QUEUE, output[hadAt] >= need
      hadAt = hadAt + (fits and 1 or 2)
      takes = fits and outcome >= (queues and DISPATCHED or PASSED)
      if queues and takes and account.turns then endTurn(account) end
      if queues and not fits and mayDispatch and outcome == PASSED then awaitTurn(account, need) end
    end
    n = n + 1
    local algorithm = account.quota.algorithm
    if algorithm == TokenBucket then
      if takes then
        local used = account.used
        if used == 0 then account.refundableFrom = now end
        account.used, account.changed = used + need, true
      end
      output[n] = account.extra
    else
      if takes then take(account, need, now) end
      output[n] = account.used + account.fading > 0 and algorithm.waitFor(account, 0) or 0
    end
  end
  written = n
end

---@param at number the place in `input` of the first
---@param madeAt number of the hash
local function applyPostings(at, madeAt)
  while at <= inputEnd do
    local kind = input[at]
    if kind == RESERVE or kind == DISPATCH then
      local after = at + 2 + 3 * input[at + 1]
      reserve(at + 2, after - 1, kind == DISPATCH)
      at = after
    else
      local i, amount, time = input[at + 1], input[at + 2], input[at + 3]
      if kind == REFUND then
        if accounts[i] then refund(accounts[i], amount, time) end
      elseif not (kind == RESUME and madeAt <= time and accounts[i] and accounts[i].at > time) then
        local account = accounts[i] or open(i)
        take(account, kind == CHARGE and amount or amount - account.used - account.fading, now)
        -- What was reserved before the store heard of it may still come back.
        account.refundableFrom = min(account.refundableFrom, time)
      end
      at = at + 4
    end
  end
end

---@param values (string|false)[] of the fields that ARGV names
---@return number postingsAt
local function loadAccounts(values)
  local known, at = {}, 10
  for i = 1, quotaCount do
    known[i], at = newQuota(unpack(input, at, at + 5)), at + 6
  end
  local input, arguments = input, ARGV
  local names, quotas, stored, accounts = names, quotas, stored, accounts
  for i = 1, #values - 2 do
    local quota, text = known[input[at]] or false, values[i + 2]
    names[i], quotas[i], stored[i] = arguments[i + 4], quota, text
    accounts[i] = text and readAccount(text, quota)
    at = at + 1
  end
  return at
end

---@type fun(status: number, replicas: number): string
local function packOutput(status, replicas)
  output[1], output[2], output[3] = status, now, replicas
  output[4], output[5], output[6] = othersAlone, othersFenced, created
  return pack('<' .. ('d'):rep(written), unpack(output, 1, written))
end

if now == 0 then
  local time = redis.call('TIME')
  now = time[1] * 1e6 + time[2]
end

local values = redis.call('HMGET', KEY, unpack(ARGV, 3))
local head, lastBatch = values[1] or pack('<dd', now, 0), values[2]
local madeAt, expiresAt = unpackAt('<dd', head)
local lastNumber = lastBatch and unpackAt('<d', lastBatch) or 0
-- An even older batch comes from a connection that was given up, so nobody reads its reply.
if number <= lastNumber then return { lastBatch:sub(17) } end
if number > lastNumber + 1 and isJoining == 0 then return { packOutput(FORGOTTEN, 0) } end

local roster, replicas, wasListed = renewLease(head:sub(17), session, stance, lease)
applyPostings(loadAccounts(values), madeAt)
for i = 1, #values - 2 do
  local account = accounts[i]
  output[written + i] = account and account.used + account.fading or moved[i] and MOVED or 0
end
written = written + #values - 2
local reply = packOutput((wasListed or isJoining == 1) and APPLIED or LAPSED, replicas)

local writes, deletions = { ARGV[3], '', ARGV[4], pack('<dd', number, now) .. reply }, {}
local neededUntil = now + max(closeAccounts(writes, deletions), lease) + SPARE_LIFE
local mustLastLonger = neededUntil > expiresAt
if mustLastLonger then expiresAt = neededUntil + SPARE_LIFE end
writes[2] = pack('<dd', madeAt, expiresAt) .. roster

-- A server that refuses writes refuses the first, so a batch is never half applied.
redis.call('HSET', KEY, unpack(writes))
if mustLastLonger then redis.call('PEXPIRE', KEY, ('%.0f'):format((expiresAt - now) / 1000)) end
local cursor, found
if scanCount > 0 then cursor, found = scan(ARGV[2], scanCount, deletions) end
if #deletions > 0 then redis.call('HDEL', KEY, unpack(deletions)) end
return { reply, cursor, found }
