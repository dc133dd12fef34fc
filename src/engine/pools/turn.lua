-- Extends or ends a turn, if it is still ours. It never creates the state.
-- KEYS: the state. ARGV: turn, lease in ms or 0 to end it, then fields and values to set.
if redis.call('HGET', KEYS[1], 'turn') ~= ARGV[1] then
  return 0
elseif ARGV[2] == '0' then
  redis.call('HDEL', KEYS[1], 'turn')
else
  redis.call('HSET', KEYS[1], 'lease', int(now_ms() + ARGV[2]), unpack(ARGV, 3))
end
return 1
