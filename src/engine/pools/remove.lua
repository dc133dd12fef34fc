-- Takes imported codes out of a list, and logs them. KEYS: the list, its state.
-- ARGV: pairs of a position, as the page script gives it, and the code expected there.
if verdict() ~= 'live' then
  -- These codes may have been issued, so they must not be logged as taken out in time.
  return 0
end
local pushed, removed = unpack(redis.call('HMGET', KEYS[2], 'pushed', 'removed'))
local tail = (pushed or 0) - (removed or 0)
local codes = {}
for i = 1, #ARGV, 2 do
  local index = ARGV[i] - tail
  if index < 0 and redis.call('LINDEX', KEYS[1], index) == ARGV[i + 1] then
    redis.call('LSET', KEYS[1], index, '')
    codes[#codes + 1] = ARGV[i + 1]
  end
end
if #codes > 0 then
  redis.call('LREM', KEYS[1], -#codes, '')
  redis.call('HSET', KEYS[2], 'removed:' .. removed, table.concat(codes, '\n'))
  redis.call('HINCRBY', KEYS[2], 'removed', #codes)
  redis.call('HINCRBY', KEYS[2], 'left', -#codes)
end
return #codes
