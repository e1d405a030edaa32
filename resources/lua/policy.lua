-- A fleet's policy: one hash with the fields "revision" and "state", and for each revision N its
-- record "r:N" and a digest "d:N" by which two histories are compared. It never expires.

local KEY = KEYS[1]
local revision = tonumber(redis.call('HGET', KEY, 'revision')) or 0

---@param number number
local function digestOf(number)
  return redis.call('HGET', KEY, 'd:' .. number) or ''
end

local calls = {}

---The revision, and the digest of the latest one that the caller could have too.
---@param known string
function calls.head(known)
  return { revision, digestOf(math.min(revision, tonumber(known))) }
end

---The state, and the records after `known`.
---@param known string
function calls.read(known)
  local found = { redis.call('HGET', KEY, 'state') }
  for number = tonumber(known) + 1, revision do
    found[#found + 1] = redis.call('HGET', KEY, 'r:' .. number) or nil
  end
  return found
end

---1 if it is stored, now or by an earlier try; 0 if another writer came first. The number, digest
---and record of each revision follow the named arguments.
---@param expected string
---@param expectedDigest string
---@param state string
function calls.commit(expected, expectedDigest, state)
  local last = #ARGV - 2
  -- The whole record, since two replicas' edits in one microsecond can have one digest.
  if redis.call('HGET', KEY, 'r:' .. ARGV[last]) == ARGV[last + 2] then return 1 end
  if revision ~= tonumber(expected) or digestOf(revision) ~= expectedDigest then return 0 end
  redis.call('HSET', KEY, 'revision', ARGV[last], 'state', state)
  for i = 5, last, 3 do
    redis.call('HSET', KEY, 'd:' .. ARGV[i], ARGV[i + 1], 'r:' .. ARGV[i], ARGV[i + 2])
  end
  return 1
end

return calls[ARGV[1]](ARGV[2], ARGV[3], ARGV[4])
