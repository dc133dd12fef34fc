-- Follows an RPUSH in one transaction. It undoes that push unless the refill still has the lease
-- and the chunk is the next of its batch. Returns whether the chunk stays.
-- Redis never rolls a transaction back, so this must not fail before it has decided.
local list, state = KEYS[1], KEYS[2]
local own_lease, batch_field = ARGV[1], BATCH_PREFIX .. ARGV[2]
local offset_in_batch, count, last_code = tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5]

-- The RPUSH fails if the key is no list, and then there is nothing to undo. No code is pushed
-- twice, so only this chunk can have put its last code at the end.
if redis.pcall('LINDEX', list, -1) ~= last_code then
  return 0
end
local lease, pushed, batch_log, expires =
  unpack(redis.pcall('HMGET', state, LEASE, PUSHED, batch_field, EXPIRES))
local batch_start, batch_pushed = pushed, 0
if batch_log then
  batch_start, batch_pushed = string.match(batch_log, '(%d+) (%d+)')
end
if lease ~= own_lease or tonumber(batch_pushed) ~= offset_in_batch then
  redis.call('LTRIM', list, 0, -count - 1)
  return 0
end
redis.call('HINCRBY', state, PUSHED, count)
redis.call('HSET', state,
  batch_field, (batch_start or 0) .. ' ' .. offset_in_batch + count,
  LAST_LENGTH, redis.call('LLEN', list))
-- A drained list forgets its expiry.
if expires ~= '' then
  redis.call('EXPIREAT', list, expires)
end
return 1
