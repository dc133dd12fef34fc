-- Put before either way of pushing a chunk.
local own_lease, batch_field = ARGV[1], BATCH_PREFIX .. ARGV[2]
local offset_in_batch, count = tonumber(ARGV[3]), tonumber(ARGV[4])

-- This can't fail. If the state is no hash, it has no lease.
local stored = redis.pcall('HMGET', state, LEASE, PUSHED, batch_field, EXPIRES)
local lease, pushed, batch_log, expires = stored[1], stored[2], stored[3], stored[4]
local batch_start, batch_pushed = pushed, 0
if batch_log then
  batch_start, batch_pushed = string.match(batch_log, '(%d+) (%d+)')
end
local is_welcome = lease == own_lease and tonumber(batch_pushed) == offset_in_batch

local function record_chunk()
  redis.call('HINCRBY', state, PUSHED, count)
  redis.call('HSET', state,
    batch_field, (batch_start or 0) .. ' ' .. offset_in_batch + count,
    LAST_LENGTH, redis.call('LLEN', list))
  -- A drained list forgets its expiry.
  if expires ~= '' then
    redis.call('EXPIREAT', list, expires)
  end
end
