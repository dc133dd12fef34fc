-- Runs on the node that a slot is moving to, once the pool's keys on the old node have been dropped.
-- The arguments: how many codes were dropped, the period's end or '', and the old state's fields.
local dropped, period_end = tonumber(ARGV[1]), tonumber(ARGV[2])

if redis.call('EXISTS', state) == 0 then
  for i = 3, #ARGV, 2 do
    redis.call('HSET', state, ARGV[i], ARGV[i + 1])
  end
elseif dropped == 0 then
  -- Another refill was quicker, and may have replaced the pool already.
  return
end
require_version(state)
redis.call('HDEL', state, LEASE)
redis.call('HSET', state, VERSION_FIELD, VERSION, REPLID, FOUND_STALE, IDENTITY, FOUND_STALE)
if dropped > 0 then
  redis.call('HSET', state, LAST_LENGTH, dropped, SET_ASIDE, dropped)
end
local expires = expiry(period_end)
if expires then
  redis.call('EXPIREAT', state, expires)
end
