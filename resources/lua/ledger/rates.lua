---@class Quota
---@field code number the algorithm's place in the C++ enum
---@field algorithm Algorithm
---@field amount number
---@field period number
---@field size number
---@field changedAt number? until then, balances ran under their earlier quota
---@field maxSubjects number? of the book; 0 where the bound does not apply

---@class Account a Tally of core/limits
---@field quota Quota
---@field used number
---@field extra number
---@field fading number in use beside `used`; only a sliding counter has any
---@field at number
---@field refundableFrom number
---@field changed boolean whether it needs writing; the passing of time alone does not
---@field detail any what an algorithm with `read` and `write` keeps beside the numbers
---@field turns Turn[]?

---@class Algorithm
---@field advance fun(account: Account, to: number)
---@field waitFor fun(account: Account, room: number): number until no more than `room` is in use
---@field refund fun(account: Account, amount: number, takenAt: number)
---@field taken fun(account: Account, amount: number, at: number)? told after `used` has risen
---@field read fun(account: Account, text: string, position: number)?
---@field write (fun(account: Account): string)?

---@type Algorithm
local TokenBucket = {
  advance = function(account, to)
    if account.used > 0 then
      local quota = account.quota
      local whole, part = mulDiv(to - account.at, quota.amount, account.extra, quota.period)
      if whole >= account.used then
        account.used, account.extra = 0, 0
      else
        account.used, account.extra = account.used - whole, part
      end
    end
    account.at = to
  end,

  waitFor = function(account, room)
    local quota = account.quota
    local amount = quota.amount
    if amount == 0 then return LONGEST_WAIT end
    local wait, part = mulDiv(account.used - room, quota.period, -account.extra, amount)
    if wait >= LONGEST_WAIT then return LONGEST_WAIT end
    return part > 0 and wait + 1 or wait
  end,

  refund = function(account, amount)
    account.used = account.used - amount
    if account.used <= 0 then account.used, account.extra = 0, 0 end
  end,
}

---@param account Account
local function restOfWindow(account)
  return account.quota.period - account.at % account.quota.period
end

---@param account Account
local function weighPreviousWindow(account)
  local whole, part = mulDiv(account.extra, restOfWindow(account), 0, account.quota.period)
  account.fading = part > 0 and whole + 1 or whole
end

---@type Algorithm
local SlidingCounter = {
  advance = function(account, to)
    local period = account.quota.period
    local passed = floor(to / period) - floor(account.at / period)
    if passed > 0 then account.used, account.extra = 0, passed == 1 and account.used or 0 end
    account.at = to
    weighPreviousWindow(account)
  end,

  waitFor = function(account, room)
    local period, used = account.quota.period, account.used
    if used <= room then
      return restOfWindow(account) - mulDiv(room - used, period, 0, account.extra)
    end
    return restOfWindow(account) + period - mulDiv(room, period, 0, used)
  end,

  refund = function(account, amount, takenAt)
    local period = account.quota.period
    local age = floor(account.at / period) - floor(takenAt / period)
    if age == 1 then
      account.extra = max(account.extra - amount, 0)
      weighPreviousWindow(account)
    elseif age < 1 then
      account.used = max(account.used - amount, 0)
    end
  end,
}

local DAY = 86400e6
local MONTH = 2629746e6

---@param month number counted from January 1970
local function startOfMonth(month)
  -- In years that begin in March the leap day comes last, and five months have 153 days.
  local fromMarch = month + 1970 * 12 - 2
  local year = floor(fromMarch / 12)
  local leapDays = floor(year / 4) - floor(year / 100) + floor(year / 400)
  return (year * 365 + leapDays + floor((fromMarch % 12 * 153 + 2) / 5) - 719468) * DAY
end

---@param period number
---@param instant number
local function endOfPeriod(period, instant)
  if period ~= MONTH then return instant - instant % period + period end
  local month = floor(instant / MONTH)
  while startOfMonth(month) <= instant do month = month + 1 end
  return startOfMonth(month)
end

---@type Algorithm
local Calendar = {
  advance = function(account, to)
    if to < account.extra then return end
    account.used, account.extra = 0, endOfPeriod(account.quota.period, to)
  end,

  waitFor = function(account) return account.extra - now end,

  refund = function(account, amount) account.used = max(account.used - amount, 0) end,
}
