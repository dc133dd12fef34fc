-- Moves a stale list out of the reach of every kind of pop, and keeps it for a recovery to read.
-- Returns whether the pool was newly found stale.
-- The end is '' for a format without a date.
local period_end = tonumber(ARGV[1])
-- Without RENAME the codes are copied, which blocks Redis. The newest are the likeliest to be
-- missing from an old archive.
local MAX_COPIED, CODES_PER_COPY = 500000, 5000

local found = condition()
if found == 'live' and not get(IDENTITY) then
  -- An earlier release opened this pool. A full Redis may refuse the field until later.
  redis.pcall('HSET', state, IDENTITY, identity())
end
local length = redis.call('LLEN', list)
local is_done_already = get(REPLID) == FOUND_STALE and length == 0
if found ~= 'stale' or is_done_already then
  return false
end

-- This voids pushes in flight. And once a script has written, a full Redis lets it go on.
redis.call('HDEL', state, LEASE)
local expires = not get(REPLID) and expiry(period_end) or tonumber(get(EXPIRES) or '')
-- Copies of an earlier pop script read only the replication id, so both fields are set.
redis.call('HSET', state, VERSION_FIELD, VERSION, REPLID, FOUND_STALE, IDENTITY, FOUND_STALE)
if length > 0 then
  redis.call('HSET', state, LAST_LENGTH, length, SET_ASIDE, length)
  local renamed = redis.pcall('RENAME', list, stale_list)
  if type(renamed) == 'table' and renamed.err then
    redis.call('UNLINK', stale_list)
    for first = math.max(length - MAX_COPIED, 0), length - 1, CODES_PER_COPY do
      for _, code in ipairs(redis.call('LRANGE', list, first, first + CODES_PER_COPY - 1)) do
        -- Lower case tells this from a push of new codes, in a capture of the traffic.
        redis.call('rpush', stale_list, code)
      end
    end
    redis.call('UNLINK', list)
  end
end
if expires then
  redis.call('EXPIREAT', state, expires)
  redis.call('EXPIREAT', stale_list, expires)
end
return true
