-- Declares a pool stale where the guard can't tell: pops stop, reserves drop their codes, and the
-- next refill replaces it. Returns whether it did. Put before it: server.lua.
-- KEYS: the pool's state. ARGV: a new stamp, and the caller's time in ms. As many may notice one
-- rollback, the pool is spared if it was declared stale within the ms of the third argument, and
-- later than the fourth, which is the last time that the caller knew of.
local state = KEYS[1]
local stamp, callers_ms = ARGV[1], tonumber(ARGV[2])
local spare_ms, known_ms = tonumber(ARGV[3]), tonumber(ARGV[4] or 0)

require_version(state)
local last_ms = tonumber(redis.call('HGET', state, 'condemned') or 0)
local is_done = last_ms > known_ms and math.abs(callers_ms - last_ms) < spare_ms
if is_done or not redis.call('HGET', state, 'replid') then
  return {0}
end
-- This ends the refill's lease. And once a script has written, a full Redis lets it go on.
redis.call('HDEL', state, 'turn')
redis.call('HSET', state, 'replid', 'stale', 'identity', 'stale', 'stamp', stamp,
  'condemned', int(callers_ms))
return {1}
