-- Follows an RPUSH in one transaction. It undoes that push unless the refill still has the lease
-- and the chunk is the next of its batch. Returns whether the chunk stays.
-- Redis never rolls a transaction back, so this must not fail before it has decided.
local last_code = ARGV[5]

-- The RPUSH fails if the key is no list, and then there is nothing to undo. No code is pushed
-- twice, so only this chunk can have put its last code at the end.
if redis.pcall('LINDEX', list, -1) ~= last_code then
  return 0
elseif not is_welcome then
  redis.call('LTRIM', list, 0, -count - 1)
  return 0
end
record_chunk()
return 1
