-- Moves a stale list out of the reach of every kind of pop, and keeps it for a recovery to read.
-- KEYS: the list, its state, the key for a stale list. ARGV: end of the period, or ''.
-- Returns 1 if the pool was newly found stale.
local aside, ends = KEYS[3], tonumber(ARGV[1])
-- Without RENAME the codes are copied, which blocks Redis. The newest are the likeliest to be
-- missing from an old archive.
local MAX_COPIED, PIECE = 500000, 5000

local found = verdict()
if found == 'live' and not get('identity') then
  -- An earlier release opened this pool. A full Redis may refuse the field until later.
  redis.pcall('HSET', state, 'identity', identity())
end
local waiting = redis.call('LLEN', list)
if found ~= 'stale' or (get('replid') == 'stale' and waiting == 0) then
  return 0
end

-- This voids pushes in flight. And once a script has written, a full Redis lets it go on.
redis.call('HDEL', state, 'turn')
local expires = not get('replid') and expiry(ends) or tonumber(get('expires') or '')
-- No server has this id, so copies of an earlier pop script refuse the pool too.
redis.call('HSET', state, 'v', 1, 'replid', 'stale', 'identity', 'stale')
if waiting > 0 then
  redis.call('HSET', state, 'left', waiting, 'set_aside', waiting)
  if redis.pcall('RENAME', list, aside).err then
    redis.call('UNLINK', aside)
    for first = math.max(waiting - MAX_COPIED, 0), waiting - 1, PIECE do
      -- Lower case tells this from a push of new codes, in a capture of the traffic.
      redis.call('rpush', aside, unpack(redis.call('LRANGE', list, first, first + PIECE - 1)))
    end
    redis.call('UNLINK', list)
  end
end
if expires then
  redis.call('EXPIREAT', state, expires)
  redis.call('EXPIREAT', aside, expires)
end
return 1
