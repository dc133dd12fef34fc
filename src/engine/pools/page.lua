-- Reads part of a list by positions that pops do not shift.
-- KEYS: the list, its state. ARGV: the position to end before, or '' for the tail; how many.
-- Returns a stamp that changes if positions do, the first code's position, and the codes.
local run, pushed, removed = unpack(redis.call('HMGET', KEYS[2], 'run', 'pushed', 'removed'))
local tail = (pushed or 0) - (removed or 0)
local head = tail - redis.call('LLEN', KEYS[1])
local stop = math.min(tonumber(ARGV[1]) or tail, tail)
local start = math.max(stop - ARGV[2], head)
local codes = start < stop and redis.call('LRANGE', KEYS[1], start - tail, stop - tail - 1) or {}
return {(run or '') .. ' ' .. (removed or ''), start, codes}
