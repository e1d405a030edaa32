-- A deployment's balances are one hash, so a batch is one read and one write, and the hash can be
-- lost or moved only as a whole. The length of a field's name tells what it is:
--
--   4 bytes, "head"               when the hash was made, when it expires, and the roster
--   8 bytes, a book               how many subjects it tracks
--   9 bytes, "r" and a session    that replica's last batch: its number, its time and its reply
--   16 bytes, a book and subject  an account that is not whole

local KEY = KEYS[1]
local EVERYONE = ('\0'):rep(8)

---In the order that the caller numbers them. An account is false while the store has none.
---@type string[], (Quota|false)[], (string|false)[], (Account|false)[]
local names, quotas, stored, accounts = {}, {}, {}, {}

---Accounts that had no room in their book, and stand for its shared one.
---@type table<number, Account>
local moved = {}

---@type table<string, number>, table<string, Account>
local subjectCounts, sharedAccounts = {}, {}

local created = 0

---@param book string
local function subjectsIn(book)
  local count = subjectCounts[book]
  if not count then
    count = tonumber(redis.call('HGET', KEY, book)) or 0
    subjectCounts[book] = count
  end
  return count
end

---@type fun(book: string, quota: Quota): Account
local function sharedAccountOf(book, quota)
  if sharedAccounts[book] then return sharedAccounts[book] end
  local name, i = book .. EVERYONE, 1
  while names[i] and names[i] ~= name do i = i + 1 end
  if not names[i] then
    names[i], stored[i] = name, redis.call('HGET', KEY, name)
    accounts[i] = stored[i] and readAccount(stored[i], quota)
  end
  accounts[i] = accounts[i] or newAccount(quota, now)
  sharedAccounts[book] = accounts[i]
  return accounts[i]
end

---For a subject that the store has no account of.
---@type fun(i: number): Account
local function open(i)
  local name, quota = names[i], quotas[i]
  if name:sub(9) ~= EVERYONE then
    local book = name:sub(1, 8)
    local count = subjectsIn(book)
    if quota.maxSubjects > 0 and count >= quota.maxSubjects then
      moved[i] = sharedAccountOf(book, quota)
      return moved[i]
    end
    subjectCounts[book], created = count + 1, created + 1
  end
  accounts[i] = newAccount(quota, now)
  return accounts[i]
end

---Adds what has changed to `writes`, and what has become whole to `deletions`.
---@param writes string[] names and values
---@param deletions string[]
---@return number life how long the hash must last for these accounts
local function closeAccounts(writes, deletions)
  local life, n, accounts, names = 0, #writes, accounts, names
  for i = 1, #names do
    local account, name = accounts[i], names[i]
    if account and account.used == 0 and account.fading == 0 and not account.turns then
      if stored[i] then deletions[#deletions + 1] = name end
      if name:sub(9) ~= EVERYONE then
        local book = name:sub(1, 8)
        subjectCounts[book] = subjectsIn(book) - 1
      end
    elseif account and account.changed then
      local text, needed = writeAccount(account)
      writes[n + 1] = name
      writes[n + 2], n = text, n + 2
      if needed > life then life = needed end
    end
  end
  for book, count in pairs(subjectCounts) do
    if count > 0 then
      writes[n + 1] = book
      writes[n + 2], n = ('%d'):format(count), n + 2
    else
      deletions[#deletions + 1] = book
    end
  end
  return min(life, LONGEST_WAIT)
end

---How long a silent replica's last batch is remembered.
local SESSION_LIFE = DAY

---One step of a round through the hash. It also drops the sessions that are long over.
---@param cursor string
---@param count number
---@param deletions string[]
---@return string cursor, string accountNames
local function scan(cursor, count, deletions)
  local step, found = redis.call('HSCAN', KEY, cursor, 'COUNT', count), {}
  local fields = step[2]
  for i = 1, #fields, 2 do
    local name = fields[i]
    if #name == 16 then
      found[#found + 1] = name
    elseif #name == 9 and unpackAt('<d', fields[i + 1], 9) + SESSION_LIFE < now then
      deletions[#deletions + 1] = name
    end
  end
  return step[1], table.concat(found)
end
