-- Token-aware limiting as Kong and APISIX build it: find the key's tenant, parse the body, estimate
-- its tokens from its length, charge five shared counters, read the reply's usage, and settle.
local decode = require("cjson.safe").decode
local ngx, concat, floor = ngx, table.concat, math.floor
local counters = ngx.shared.counters

local tenants = { ["Bearer key-0"] = "t0" }
local LIMIT, WINDOW = 1e12, 60
local meter = {}

local function add(name, amount)
  return (counters:incr(name, amount, 0, 2 * WINDOW))
end

function meter.admit()
  local var = ngx.var
  local tenant = tenants[var.http_authorization]
  if not tenant then return ngx.exit(401) end
  ngx.req.read_body()
  local text = ngx.req.get_body_data()
  local body = text and decode(text)
  if not body then return ngx.exit(400) end

  local bytes, messages = 0, body.messages
  for i = 1, #messages do bytes = bytes + #messages[i].content end
  local reserved = floor(bytes / 4) + (body.max_tokens or 1024)

  local window = floor(ngx.now() / WINDOW)
  local user = var.http_x_user_id or var.remote_addr
  local tenant_tokens, user_tokens = "tt" .. tenant .. window, "ut" .. tenant .. user .. window
  local slots = "s" .. tenant
  ngx.ctx.call = { reserved = reserved, tenant = tenant_tokens, user = user_tokens, slots = slots }
  local requests, tokens = add("ur" .. tenant .. user .. window, 1), add(user_tokens, reserved)
  local most = math.max(requests, tokens, add("gr" .. window, 1), add(tenant_tokens, reserved),
    (counters:incr(slots, 1, 0)))
  if most > LIMIT then return ngx.exit(429) end

  local header = ngx.header
  header["x-ratelimit-remaining-requests"] = LIMIT - requests
  header["x-ratelimit-remaining-tokens"] = LIMIT - tokens
end

function meter.collect()
  local call = ngx.ctx.call
  if call then call[#call + 1] = ngx.arg[1] end
end

function meter.settle()
  local call = ngx.ctx.call
  if not call then return end
  counters:incr(call.slots, -1)
  local reply = decode(concat(call))
  local usage = reply and reply.usage
  if not usage then return end
  local change = usage.prompt_tokens + usage.completion_tokens - call.reserved
  add(call.tenant, change)
  add(call.user, change)
end

return meter
