-- Replaces a pool that is not live with an empty one, and takes the lease to push to it.
-- Returns the pool's state and, if it was replaced, what it was. Returns nil if the lease is taken.
local lease, lease_ms = ARGV[1], tonumber(ARGV[2])
local format, zone = ARGV[3], ARGV[4]
-- The end is '' for a format without a date.
local zone_end, closing_delay = ARGV[5], tonumber(ARGV[6])

local now, period_end = now_ms(), tonumber(zone_end)
if period_end and now / 1000 >= period_end + closing_delay then
  return redis.error_reply('ENDED period')
end

local replaced = false
if condition() == 'live' then
  if get(FORMAT) ~= format then
    return redis.error_reply('FORMAT differs')
  end
  -- A lease that reaches too far was taken before the clock was set back.
  local remaining_ms = (get(LEASE_END_MS) or 0) - now
  local is_running = remaining_ms > 0 and remaining_ms <= 2 * lease_ms
  if get(LEASE) and get(LEASE) ~= lease and is_running then
    return false
  end
else
  replaced = full_state()
  local stamp, condemned_ms = get(STAMP), get(CONDEMNED_MS)
  -- One at a time, as a slot that is being moved takes no command on several missing keys.
  for _, key in ipairs({stale_list, list, state}) do
    redis.call('UNLINK', key)
  end
  -- A generation takes its id from the lease that began it.
  redis.call('HSET', state, VERSION_FIELD, VERSION, REPLID, replid(), GENERATION, lease,
    FORMAT, format, ZONE, zone, ZONE_END, zone_end, PUSHED, 0, REMOVED, 0)
  if stamp then
    redis.call('HSET', state, STAMP, stamp)
  end
  if condemned_ms then
    redis.call('HSET', state, CONDEMNED_MS, condemned_ms)
  end
end

-- Hosts that disagree on the zone keep the pool for as long as either needs it.
period_end = period_end and math.max(period_end, tonumber(get(PERIOD_END) or '') or 0)
local expires = expiry(period_end)
redis.call('HSET', state,
  IDENTITY, identity(),
  LEASE, lease,
  LEASE_END_MS, int(now + lease_ms),
  PERIOD_END, period_end and int(period_end) or '',
  EXPIRES, expires or '',
  EVICTIONS, server_evictions(),
  POPS, server_pops(),
  LAST_LENGTH, redis.call('LLEN', list),
  LAST_REFILL_MS, int(now))
for _, key in ipairs({list, state}) do
  if expires then
    redis.call('EXPIREAT', key, expires)
  else
    redis.call('PERSIST', key)
  end
end
return {full_state(), replaced}
