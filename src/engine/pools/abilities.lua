-- Put after server.lua in the pipeline's scripts, so that they run where a script may not ask for
-- the time. The caller then brings it, as a last argument that is otherwise ''.
local time_ms = tonumber(table.remove(ARGV))
if not time_ms then
  local time = redis.pcall('TIME')
  if time.err then
    return redis.error_reply('NOTIME in scripts')
  end
  time_ms = time[1] * 1000 + math.floor(time[2] / 1000)
end

local function now_ms()
  return time_ms
end

local function is_zeros(id)
  return not string.find(id, '[^0]')
end

-- Whether the guarded pop notices every rollback. Dragonfly keeps its replication id through a
-- failback, and Garnet through a restart.
local function detects_rollbacks()
  local id = replid()
  return id ~= NO_REPLID and not is_zeros(id)
    and not info('server', 'dragonfly_version') and not info('server', 'garnet_version')
end
