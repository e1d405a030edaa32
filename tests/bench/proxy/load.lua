-- wrk ... -- FILE USERS TENANTS FIRST_KEY
-- FILE holds requests, each ended by a zero byte, with @KEY@ and then @USER@ to be filled in.
local templates, users, tenants, first_key, turn = {}, 1, 1, 0, 0

function init(args)
  for text in io.open(args[1], "rb"):read("*a"):gmatch("[^%z]+") do
    local key, user = text:find("@KEY@", 1, true), text:find("@USER@", 1, true)
    templates[#templates + 1] = { text:sub(1, key - 1), text:sub(key + 5, user - 1), text:sub(user + 6) }
  end
  users, tenants, first_key = tonumber(args[2]), tonumber(args[3]), tonumber(args[4])
  turn = os.time() * 7919 % users
end

function request()
  turn = turn + 1
  local parts, user = templates[turn % #templates + 1], turn % users
  return parts[1] .. (first_key + user % tenants) .. parts[2] .. user .. parts[3]
end

-- wrk looks for this function before it calls init, and having one costs it a timer a request.
if os.getenv("LOAD_PAUSE_MS") then
  local pause = tonumber(os.getenv("LOAD_PAUSE_MS"))
  local quiet_at = os.time() + tonumber(os.getenv("LOAD_SECONDS"))
  function delay()
    return os.time() < quiet_at and math.random(2 * pause) or 1e9
  end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests":%d,"refused":%d,"broken":%d,"seconds":%f,"p50":%d,"p99":%d}',
    summary.requests, errors.status, errors.connect + errors.read + errors.write,
    summary.duration / 1e6, latency:percentile(50), latency:percentile(99)))
end
