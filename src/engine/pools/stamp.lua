-- Gives a pool a new stamp, which makes services drop the codes that they hold in reserve.
-- The end is '' for a format without a date.
local stamp, period_end, closing_delay = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

if period_end and now_ms() / 1000 >= period_end + closing_delay then
  return
end
-- A pool that Redis has lost gets a state for this, since reserves outlive it.
local expires = redis.call('EXISTS', state) == 0 and expiry(period_end)
-- A Redis at maxmemory refuses HSET, but lets a script go on once it has written anything.
redis.call('HDEL', state, STAMP)
redis.call('HSET', state, VERSION_FIELD, VERSION, STAMP, stamp)
if expires then
  redis.call('EXPIREAT', state, expires)
end
