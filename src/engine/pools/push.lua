-- Follows an RPUSH in one transaction, and undoes it unless it was this refill's turn and the
-- chunk was the next of its batch. It must not fail before it has decided.
-- KEYS: the list, its state. ARGV: turn, batch, offset in the batch, count, last code.
local field, offset, count = 'batch:' .. ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
if redis.pcall('LINDEX', KEYS[1], -1) ~= ARGV[5] then
  return 0 -- The RPUSH failed, so there is nothing to undo.
end
local turn, pushed, logged, expires = unpack(redis.pcall('HMGET', KEYS[2], 'turn', 'pushed', field, 'expires'))
local start, done = string.match(logged or (pushed or 0) .. ' 0', '(%d+) (%d+)')
if turn ~= ARGV[1] or tonumber(done) ~= offset then
  redis.call('LTRIM', KEYS[1], 0, -count - 1)
  return 0
end
redis.call('HINCRBY', KEYS[2], 'pushed', count)
redis.call('HSET', KEYS[2], field, start .. ' ' .. offset + count, 'left', redis.call('LLEN', KEYS[1]))
-- A drained list forgets its expiry.
if expires ~= '' then
  redis.call('EXPIREAT', KEYS[1], expires)
end
return 1
