-- Drops the list of a pool that ended a while ago. The state stays until the archive has a record.
local closing_delay = ARGV[1]

local found = condition()
-- A list without a state has no end, and is closed at once. A format without a date never is.
local period_end = tonumber(get(PERIOD_END) or 0)
local is_due = period_end and now_ms() / 1000 >= period_end + closing_delay
if found ~= 'closed' and is_due then
  local length = redis.call('LLEN', list)
  redis.call('UNLINK', stale_list)
  redis.call('UNLINK', list)
  if get(GENERATION) then
    redis.call('HDEL', state, LEASE)
    redis.call('HSET', state, CLOSED_AS, found, UNUSED, length)
  else
    redis.call('UNLINK', state)
  end
end
return full_state()
