-- Posts one replica's report, or with an empty one withdraws it. Gives the age in microseconds and
-- the text of every other's. A report is kept for `life` milliseconds.

local KEY, name, report, life = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]

if report == '' then
  redis.call('HDEL', KEY, name)
  return {}
end

local fields, others = redis.call('HGETALL', KEY), {}
redis.call('HSET', KEY, name, struct.pack('<d', now) .. report)
redis.call('PEXPIRE', KEY, life)
for i = 1, #fields, 2 do
  if fields[i] ~= name then
    local age = now - struct.unpack('<d', fields[i + 1])
    if age > life * 1000 then
      redis.call('HDEL', KEY, fields[i])
    else
      others[#others + 1] = { age, fields[i + 1]:sub(9) }
    end
  end
end
return others
