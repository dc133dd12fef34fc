-- Replaces a pool that is not live, and takes the turn to push to it.
-- KEYS: the list, its state, its stale list.
-- ARGV: turn, lease in ms, format, end of the period or '', zone, seconds from the end to closing.
local turn, lease, format, ends = ARGV[1], tonumber(ARGV[2]), ARGV[3], tonumber(ARGV[4])
local now, found, dropped = now_ms(), verdict(), {}
if ends and now / 1000 >= ends + ARGV[6] then
  return redis.error_reply('ENDED period')
end

if found == 'live' then
  if get('format') ~= format then
    return redis.error_reply('FORMAT differs')
  end
  -- A lease that reaches too far was taken before the clock was set back.
  local remaining = (get('lease') or 0) - now
  if get('turn') and get('turn') ~= turn and remaining > 0 and remaining <= 2 * lease then
    return false
  end
else
  dropped = snapshot(true)
  redis.call('UNLINK', list, state, KEYS[3])
  redis.call('HSET', state, 'v', 1, 'replid', replid(), 'run', turn, 'format', format,
    'zone', ARGV[5], 'zone_end', ARGV[4], 'pushed', 0, 'removed', 0)
end

-- Hosts that disagree on the zone keep the pool for as long as either needs it.
ends = ends and math.max(ends, tonumber(get('end') or '') or 0)
local expires = expiry(ends)
redis.call('HSET', state, 'identity', identity(), 'turn', turn, 'lease', int(now + lease), 'end', ends and int(ends) or '',
  'expires', expires or '', 'evictions', evictions(), 'pops', pops(),
  'left', redis.call('LLEN', list), 'left_at', int(now))
for _, key in ipairs({list, state}) do
  if expires then
    redis.call('EXPIREAT', key, expires)
  else
    redis.call('PERSIST', key)
  end
end
return {snapshot(true), dropped}
