-- Declares a pool stale where the guard can't tell: pops stop, reserves drop their codes, and the
-- next refill replaces it. Returns whether it did. Put before it: server.lua.
-- KEYS: the pool's state. ARGV: a new stamp; the caller's time in ms; and a time in ms within which
-- to spare a pool that has just been declared stale, as many may notice the same rollback.
local state = KEYS[1]
local stamp, callers_ms, spare_ms = ARGV[1], ARGV[2], tonumber(ARGV[3])

require_version(state)
local last_ms = tonumber(redis.call('HGET', state, 'condemned') or 0)
if not redis.call('HGET', state, 'replid') or math.abs(callers_ms - last_ms) < spare_ms then
  return {0}
end
-- This ends the refill's lease. And once a script has written, a full Redis lets it go on.
redis.call('HDEL', state, 'turn')
redis.call('HSET', state, 'replid', 'stale', 'identity', 'stale', 'stamp', stamp, 'condemned', callers_ms)
return {1}
