-- Pushes a chunk, if the refill still has the lease and the chunk is the next of its batch.
-- Returns whether it did. The codes come back to back, in one argument.
local codes = ARGV[5]
local width = #codes / count

if not is_welcome then
  return 0
end
for last = width, #codes, width do
  redis.call('RPUSH', list, string.sub(codes, last - width + 1, last))
end
record_chunk()
return 1
