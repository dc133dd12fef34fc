-- Detaches the list of a pool that ended a while ago. The state stays until the archive has it.
-- KEYS: the list, its state, its stale list.
-- ARGV: seconds from the end to closing, then the run to forget once it is recorded.
local found = verdict()
if found == 'closed' and get('run') == ARGV[2] then
  redis.call('UNLINK', state)
elseif found ~= 'closed' and now_ms() / 1000 >= (tonumber(get('end') or 0) or math.huge) + ARGV[1] then
  local waiting = redis.call('LLEN', list)
  redis.call('UNLINK', list, KEYS[3])
  if get('run') then
    redis.call('HDEL', state, 'turn')
    redis.call('HSET', state, 'closed', found, 'unused', waiting)
  else
    redis.call('UNLINK', state)
  end
end
return snapshot(true)
