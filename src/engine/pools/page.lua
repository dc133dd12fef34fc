-- Reads part of a list. A code's position counts from the first code ever pushed, so pops do not
-- shift it. Returns a stamp that changes if positions do, the first code's position, and the codes.
local list, state = KEYS[1], KEYS[2]
-- Without a position to end before, the page ends at the tail.
local page_size, before = tonumber(ARGV[1]), tonumber(ARGV[2])

local generation, pushed, removed = unpack(redis.call('HMGET', state, GENERATION, PUSHED, REMOVED))
local tail = (pushed or 0) - (removed or 0)
local head = tail - redis.call('LLEN', list)
local stop = math.min(before or tail, tail)
local start = math.max(stop - page_size, head)
local codes = start < stop and redis.call('LRANGE', list, start - tail, stop - tail - 1) or {}
return {(generation or '') .. ' ' .. (removed or ''), start, codes}
